import { fitOutput, type Output } from "toolshape";
import { z } from "zod";
import { same } from "./same.js";

const lengths = fitOutput(z.array(z.string().transform((text) => text.length)));
same<typeof lengths, Output<number[]>>(true);

const words = fitOutput({ type: "array", items: { enum: ["yes", "no"] } }, { target: "gemini" });
same<typeof words, Output<("yes" | "no")[]>>(true);

const parsed = fitOutput("{}").parse("{}");
if (parsed.ok) same<typeof parsed.value, unknown>(true);
