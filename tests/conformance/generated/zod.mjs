// Writes zod.json: what zod 4, and zod 3 through zod-to-json-schema, emit for each of their types.
// Run it in a folder that has `npm install zod zod-to-json-schema`.
import { z as z4 } from "zod";
import { z as z3 } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";

const FORMATS = "email url uuid datetime date time duration cuid cuid2 ulid nanoid emoji base64 base64url jwt";

function types(z) {
  const text = z.string(), number = z.number(), point = z.object({ x: number });
  const tree = z.object({ children: z.array(z.lazy(() => tree)) });
  return [
    ...FORMATS.split(" ").map((format) => text[format]()),
    text, text.min(1), text.max(280), text.max(5000), text.length(2), text.describe("A name"),
    text.startsWith("a-"), text.endsWith(".md"), text.includes("@"), text.regex(/^\d{5}$/),
    text.regex(/^[a-z]+$/).regex(/^a/), text.nullable(), text.default("x"),
    number, number.int(), number.positive(), number.int().positive(), number.int().negative(),
    number.int().min(1).max(5), number.min(0).max(1), number.multipleOf(5), number.int().nullable(),
    z.boolean(), z.null(), z.any(), z.any().describe("Anything"), z.unknown(), z.never(), z.date(), z.bigint(),
    z.literal("a"), z.literal(1), z.enum(["a", "b"]), z.enum(["a"]).nullable(),
    z.array(text), z.array(z.any()), z.array(text).min(1).max(3), z.set(text), z.map(text, number),
    z.tuple([text, number]), z.tuple([text]).rest(number), z.tuple([]),
    z.record(text, number), z.record(text, z.any()), z.record(z.enum(["a", "b"]), text),
    z.object({}), point, point.strict(), point.passthrough(), point.catchall(text), point.partial(),
    z.object({ a: text.optional(), b: text.nullish() }), z.object({ from: point, to: point }), tree,
    z.union([text, number]), z.union([point, text]), z.intersection(point, z.object({ y: number })),
    z.discriminatedUnion("kind", ["a", "b"].map((kind) => z.object({ kind: z.literal(kind) }))),
  ];
}

const newer = [z4.ipv4(), z4.ipv6(), z4.cidrv4(), z4.e164(), z4.hostname(), z4.int32(), z4.json(), z4.file()];
const schemas = [
  ...["draft-2020-12", "draft-7", "openapi-3.0"].flatMap((target) =>
    [...types(z4), ...newer].map((type) => z4.toJSONSchema(type, { target, unrepresentable: "any" })),
  ),
  ...["jsonSchema7", "openApi3"].flatMap((target) => types(z3).map((type) => zodToJsonSchema(type, { target }))),
];
const lines = new Set(schemas.map(({ $schema, ...schema }) => JSON.stringify(schema)));
console.log(`[\n${[...lines].join(",\n")}\n]`);
