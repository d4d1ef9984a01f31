// OpenAPI on stdin, types on stdout. `python -m clients.generate` runs it.
import { stdin, stdout } from "node:process";
import { json } from "node:stream/consumers";
import openapiTS, { astToString } from "openapi-typescript";
import ts from "typescript";

const types = await openapiTS(await json(stdin), {
  rootTypes: true,
  rootTypesNoSchemaPrefix: true,
  defaultNonNullable: false,
  transform: (schema) => (schema.customTypePath ? ts.factory.createTypeReferenceNode("Date") : undefined),
});
stdout.write(astToString(types));
