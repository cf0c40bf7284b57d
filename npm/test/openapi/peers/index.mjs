export { default as SwaggerParser } from "@apidevtools/swagger-parser";
export { default as SwaggerClient } from "swagger-client";
