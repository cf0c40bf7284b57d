// Each wire format from the vendor's side, as its SDK's types declare it: `read` gives a request's
// parts in one shape, and `whole` and `events` write a turn of the script.

/** It cuts through surrogate pairs too. */
const pieces = (text = "") => text.match(/.{1,9}/gs) ?? [];
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const typed = (value) => `event: ${value.type}\n${data(value)}`;
const listOf = (value) => (Array.isArray(value) ? value : []);
const only = (value, make) => (value ? [make(value)] : []);
const openai = (strict) => (strict ? "openai-strict" : "openai");
const textOf = (content) =>
  typeof content === "string"
    ? content
    : listOf(content).reduce((all, it) => all + (it.text ?? ""), "");

const chatReason = ({ calls, isCutShort }) =>
  isCutShort ? "length" : calls.length > 0 ? "tool_calls" : "stop";
const CHAT_USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

const chat = {
  path: /\/chat\/completions$/,
  read: ({ tools = [], messages, tool_choice, response_format }) => ({
    tools: tools.map(({ function: { name, parameters, strict } }) => ({
      name,
      schema: parameters,
      dialect: openai(strict),
    })),
    output: only(response_format?.json_schema, (it) => ({ ...it, dialect: openai(it.strict) }))[0],
    choice: tool_choice?.function?.name,
    calls: messages
      .flatMap((message) => message.tool_calls ?? [])
      .map(({ id, function: it }) => ({ id, name: it.name, args: it.arguments })),
    results: messages
      .filter(({ role }) => role === "tool")
      .map((it) => ({ id: it.tool_call_id, text: textOf(it.content) })),
    texts: messages.map(({ content }) => textOf(content)),
  }),
  whole: (turn) => ({
    id: `chat_${turn.number}`,
    object: "chat.completion",
    model: "m",
    choices: [
      {
        index: 0,
        finish_reason: chatReason(turn),
        message: {
          role: "assistant",
          content: turn.text ?? null,
          tool_calls: only(turn.calls.length, () =>
            turn.calls.map(({ id, name, args }) => ({
              id,
              type: "function",
              function: { name, arguments: args },
            })),
          )[0],
        },
      },
    ],
    usage: CHAT_USAGE,
  }),
  *events(turn) {
    const id = `chat_${turn.number}`;
    const chunk = (delta, finish_reason = null) =>
      data({ id, object: "chat.completion.chunk", choices: [{ index: 0, delta, finish_reason }] });
    yield chunk({ role: "assistant", content: "" });
    for (const content of pieces(turn.text)) yield chunk({ content });
    for (const [index, { id, name, args }] of turn.calls.entries()) {
      const start = { index, id, type: "function", function: { name, arguments: "" } };
      yield chunk({ tool_calls: [start] });
      for (const piece of pieces(args)) {
        yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
      }
    }
    yield chunk({}, chatReason(turn));
    yield data({ id, choices: [], usage: CHAT_USAGE });
    yield "data: [DONE]\n\n";
  },
};

const responses = {
  path: /\/responses$/,
  read: ({ tools = [], input, tool_choice, text }) => ({
    tools: tools
      .flatMap((tool) => tool.tools ?? [tool])
      .filter(({ type }) => type === "function")
      .map(({ name, parameters, strict }) => ({
        name,
        schema: parameters,
        dialect: openai(strict ?? true),
      })),
    output: only(text?.format?.schema, (schema) => ({
      schema,
      dialect: openai(text.format.strict),
    }))[0],
    choice: tool_choice?.name,
    calls: listOf(input)
      .filter(({ type }) => type === "function_call")
      .map((it) => ({ id: it.call_id, name: it.name, args: it.arguments })),
    results: listOf(input)
      .filter(({ type }) => type === "function_call_output")
      .map((it) => ({ id: it.call_id, text: textOf(it.output) })),
    texts: listOf(input).map(({ content }) => textOf(content)),
  }),
  whole: ({ number, thought, text, calls, isCutShort }) => ({
    id: `resp_${number}`,
    object: "response",
    created_at: 1,
    model: "m",
    status: isCutShort ? "incomplete" : "completed",
    incomplete_details: isCutShort ? { reason: "max_output_tokens" } : null,
    output: [
      ...only(thought, () => ({
        type: "reasoning",
        id: `rs_${number}`,
        summary: [],
        encrypted_content: `signed-${number}`,
      })),
      ...only(text, () => ({
        type: "message",
        id: `msg_${number}`,
        role: "assistant",
        status: "completed",
        content: [{ type: "output_text", text, annotations: [] }],
      })),
      ...calls.map(({ id, name, args }) => ({
        type: "function_call",
        id: `fc_${id}`,
        call_id: id,
        name,
        arguments: args,
        status: "completed",
      })),
    ],
    usage: { input_tokens: 10, output_tokens: 5, total_tokens: 15 },
  }),
  *events(turn) {
    let sequence_number = 0;
    const event = (type, rest) =>
      typed({ type: `response.${type}`, sequence_number: sequence_number++, ...rest });
    const response = this.whole(turn);
    const opening = { ...response, status: "in_progress", output: [], usage: null };
    yield event("created", { response: opening });
    for (const [output_index, item] of response.output.entries()) {
      const at = { item_id: item.id, output_index };
      const empty = { message: { content: [] }, function_call: { arguments: "" } }[item.type];
      yield event("output_item.added", { output_index, item: { ...item, ...empty } });
      if (item.type === "function_call") {
        for (const delta of pieces(item.arguments)) {
          yield event("function_call_arguments.delta", { ...at, delta });
        }
        yield event("function_call_arguments.done", { ...at, arguments: item.arguments });
      } else if (item.type === "message") {
        const [[part], within] = [item.content, { ...at, content_index: 0 }];
        yield event("content_part.added", { ...within, part: { ...part, text: "" } });
        for (const delta of pieces(part.text))
          yield event("output_text.delta", { ...within, delta });
        yield event("output_text.done", { ...within, text: part.text });
        yield event("content_part.done", { ...within, part });
      }
      yield event("output_item.done", { output_index, item });
    }
    yield event(response.status, { response });
  },
};

const blocksOf = (messages, type) =>
  messages.flatMap(({ content }) => listOf(content)).filter((block) => block.type === type);

const anthropic = {
  path: /\/messages(\?|$)/,
  read: ({ tools = [], messages, tool_choice, output_config }) => ({
    tools: tools
      .filter((tool) => tool.input_schema)
      .map(({ name, input_schema, strict }) => ({
        name,
        schema: input_schema,
        dialect: strict ? "anthropic-strict" : "anthropic",
      })),
    output: only(output_config?.format, ({ schema }) => ({
      schema,
      dialect: "anthropic-strict",
    }))[0],
    choice: tool_choice?.name,
    calls: blocksOf(messages, "tool_use").map(({ id, name, input }) => ({
      id,
      name,
      args: JSON.stringify(input),
    })),
    results: blocksOf(messages, "tool_result").map((it) => ({
      id: it.tool_use_id,
      text: textOf(it.content),
    })),
    texts: messages.map(({ content }) => textOf(content)),
  }),
  whole: ({ number, thought, text, calls, isCutShort }, parse = JSON.parse) => ({
    id: `msg_${number}`,
    type: "message",
    role: "assistant",
    model: "m",
    content: [
      ...only(thought, (thinking) => ({
        type: "thinking",
        thinking,
        signature: `signed-${number}`,
      })),
      ...only(text, () => ({ type: "text", text })),
      ...calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: parse(args) })),
    ],
    stop_reason: isCutShort ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn",
    usage: { input_tokens: 10, output_tokens: 5 },
  }),
  *events(turn) {
    const { content, stop_reason, ...message } = this.whole(turn, String);
    const usage = { input_tokens: 10, output_tokens: 1 };
    yield typed({
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage },
    });
    for (const [index, block] of content.entries()) {
      const [empty, type, key, text] = {
        thinking: [{ thinking: "", signature: "" }, "thinking_delta", "thinking", block.thinking],
        text: [{ text: "" }, "text_delta", "text", block.text],
        tool_use: [{ input: {} }, "input_json_delta", "partial_json", block.input],
      }[block.type];
      const delta = (delta) => typed({ type: "content_block_delta", index, delta });
      yield typed({ type: "content_block_start", index, content_block: { ...block, ...empty } });
      yield typed({ type: "ping" });
      for (const piece of ["", ...pieces(text)]) yield delta({ type, [key]: piece });
      if (block.signature) yield delta({ type: "signature_delta", signature: block.signature });
      yield typed({ type: "content_block_stop", index });
    }
    yield typed({ type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } });
    yield typed({ type: "message_stop" });
  },
};

const partsOf = (contents, key) =>
  contents.flatMap(({ parts }) => parts).flatMap((it) => it[key] ?? []);
const geminiSchema = (openapi, json) => ({
  schema: openapi ?? json,
  dialect: openapi ? "gemini" : "gemini-json",
});
const candidate = (parts, finishReason) => ({
  candidates: [{ content: { role: "model", parts }, finishReason }],
  usageMetadata: { promptTokenCount: 10, candidatesTokenCount: finishReason ? 5 : 1 },
});

/** A value as Vertex AI's `partialArgs`. */
function partialArgs(value, jsonPath = "$") {
  if (typeof value === "string") {
    const begun = pieces(value).map((stringValue) => ({
      jsonPath,
      stringValue,
      willContinue: true,
    }));
    return [...begun, { jsonPath, stringValue: "" }];
  }
  if (typeof value === "number") return [{ jsonPath, numberValue: value }];
  return Object.entries(value).flatMap(([key, member]) =>
    partialArgs(member, Array.isArray(value) ? `${jsonPath}[${key}]` : `${jsonPath}.${key}`),
  );
}

const gemini = {
  path: /:(streamG|g)enerateContent/,
  read: ({ tools = [], contents, toolConfig, generationConfig: config }) => ({
    tools: tools
      .flatMap((tool) => tool.functionDeclarations ?? [])
      .map((it) => ({ name: it.name, ...geminiSchema(it.parameters, it.parametersJsonSchema) })),
    output: geminiSchema(config?.responseSchema, config?.responseJsonSchema),
    choice: toolConfig?.functionCallingConfig?.allowedFunctionNames?.[0],
    calls: partsOf(contents, "functionCall").map(({ name, args }) => ({
      id: name,
      name,
      args: JSON.stringify(args),
    })),
    results: partsOf(contents, "functionResponse").map(({ name, response }) => ({
      id: name,
      text: response.error ?? JSON.stringify(response),
    })),
    texts: contents.map(({ parts }) => textOf(parts)),
  }),
  callParts: ({ number, thought, calls }) =>
    calls.map(({ name, args }, index) => ({
      functionCall: { name, args: JSON.parse(args) },
      ...(thought && index === 0 && { thoughtSignature: `signed-${number}` }),
    })),
  whole(turn) {
    const parts = [...only(turn.text, (text) => ({ text })), ...this.callParts(turn)];
    return candidate(parts, turn.isCutShort ? "MAX_TOKENS" : "STOP");
  },
  *events(turn, { toolConfig }) {
    const event = (...args) => data(candidate(...args)).replaceAll("\n", "\r\n");
    for (const text of pieces(turn.text)) yield event([{ text }]);
    for (const part of this.callParts(turn)) {
      if (!toolConfig?.functionCallingConfig?.streamFunctionCallArguments) {
        yield event([part]);
        continue;
      }
      const { name, args } = part.functionCall;
      yield event([{ ...part, functionCall: { name, willContinue: true } }]);
      for (const piece of partialArgs(args)) {
        yield event([{ functionCall: { partialArgs: [piece], willContinue: true } }]);
      }
      yield event([{ functionCall: {} }]);
    }
    yield event([{ text: "" }], turn.isCutShort ? "MAX_TOKENS" : "STOP");
  },
};

export const FORMATS = { chat, responses, anthropic, gemini };
