openapi: 3.1.0
info:
  title: Parcels
  version: "1"
paths:
  /parcels:
    get:
      operationId: listParcels
      summary: List parcels.
      parameters:
        - name: status
          in: query
          schema:
            type: array
            items:
              type: string
              enum: [packed, in transit, delivered]
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 100 }
      responses:
        "200":
          description: The parcels.
  /parcels/{id}:
    patch:
      operationId: updateParcel
      summary: Change a parcel.
      parameters:
        - name: id
          in: path
          required: true
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                note: { type: [string, "null"] }
                labels:
                  type: object
                  additionalProperties: { type: string }
      responses:
        "204":
          description: It was changed.
