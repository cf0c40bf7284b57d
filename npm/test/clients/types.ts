// `fitFetch` and the middleware fit where the real packages take them.

import { openai } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { wrapLanguageModel } from "ai";
import { wrapLanguageModel as wrapLanguageModel6 } from "ai-6";
import { openai as openai6 } from "ai-6-openai";
import OpenAI from "openai";
import { toolshapeMiddleware } from "toolshape/ai";
import { fitFetch } from "toolshape/fetch";

new OpenAI({ fetch: fitFetch() });
new Anthropic({ fetch: fitFetch({ retries: 1 }) });
new GoogleGenAI({ httpOptions: { fetch: fitFetch({ target: "vertex" }) } });
wrapLanguageModel({ model: openai("m"), middleware: toolshapeMiddleware() });
wrapLanguageModel6({ model: openai6("m"), middleware: [toolshapeMiddleware({ holdAll: true })] });

// @ts-expect-error The middleware sends no request itself.
toolshapeMiddleware({ fetch });
