import { type FitOptions, type Toolset, ToolshapeError } from "toolshape";
import { type Entry, fitAsText, fitAsValues, type TextToolset } from "./exact";
import { itemTexts } from "./json";

/** A source's tools under one target and its options, as values and as exact text. */
export class Fitted {
  readonly options: FitOptions<string>;
  readonly toolset: Toolset;
  readonly text: TextToolset;
  #texts: string[] | undefined;

  constructor(input: string, options: FitOptions<string>) {
    this.options = options;
    this.toolset = fitAsValues(input, options);
    this.text = fitAsText(input, options);
  }

  /** The entry's place among the advertised tools, unless it was left out. */
  indexOf({ name, server }: Entry): number | undefined {
    try {
      const advertised = this.toolset.express(name, {}, { server }).name;
      return this.toolset.tools.findIndex((it) => it.name === advertised);
    } catch (error) {
      if (error instanceof ToolshapeError && error.kind === "unknown-tool") return undefined;
      throw error;
    }
  }

  textOf(entry: Entry): string | undefined {
    this.#texts ??= itemTexts(this.text.tools);
    return this.#texts[this.indexOf(entry) ?? -1];
  }
}
