"""The tools' JSON schemas. A model reads them on every turn, so they leave out what tells it nothing."""

from typing import Any

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema


def input_schema(model: type[BaseModel]) -> dict[str, Any]:
    schema = model.model_json_schema(schema_generator=_Arguments)
    for argument in schema["properties"].values():
        # Some hosts refuse an argument that has two types, so only the first is shown. The tool takes them all.
        argument |= argument.pop("anyOf", [{}])[0]
    return schema


def output_schema(kind: type) -> dict[str, Any]:
    return TypeAdapter(kind).json_schema(mode="serialization", schema_generator=_Untitled)


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class _Arguments(_Untitled):
    """Generates schemas in which an optional argument has its plain type, not a union with null."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") is None:
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        # The only pattern is the one that refuses a NUL, which is still checked.
        return {key: value for key, value in super().str_schema(schema).items() if key != "pattern"}
