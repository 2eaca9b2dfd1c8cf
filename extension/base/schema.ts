import type { Json } from "./json";

type JsonType = "object" | "array" | "string" | "number" | "integer" | "boolean" | "null";

/** The part of JSON Schema 2020-12 that the compiler emits. */
export interface JsonSchema {
  type?: JsonType;
  description?: string;
  default?: Json;
  enum?: Json[];
  const?: Json;
  anyOf?: JsonSchema[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: false | JsonSchema;
  items?: false | JsonSchema;
  prefixItems?: JsonSchema[];
  minItems?: number;
  maxItems?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  /** Always `#/$defs/Name`, and only for a type that refers to itself. */
  $ref?: string;
  $defs?: Record<string, JsonSchema>;
}

export interface Violation {
  path: string;
  expected: string;
  got: string;
}
