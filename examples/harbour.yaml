openapi: 3.1.0
info: { title: Harbour, version: "1" }
servers:
  - url: https://harbour.example/v1
security:
  - apiKey: []
paths:
  /boats/{name}:
    parameters:
      - { name: name, in: path, required: true, schema: { type: string } }
    get:
      operationId: getBoat
      summary: Look up a boat.
      tags: [boats]
      parameters:
        - name: with
          in: query
          explode: false
          schema: { type: array, items: { type: string, enum: [crew, log] } }
      responses:
        "200": { description: The boat. }
    delete:
      operationId: removeBoat
      summary: Take a boat off the register.
      tags: [boats]
      responses:
        "204": { description: The boat was removed. }
  /tides:
    get:
      operationId: listTides
      summary: List today's tides.
      tags: [weather]
      responses:
        "200": { description: The times of high and low water. }
components:
  securitySchemes:
    apiKey: { type: apiKey, in: header, name: X-Api-Key }
