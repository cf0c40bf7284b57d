// The core's advice names the library's options and the command's flags. The page has controls.
// `test/advice.spec.js` holds each pattern to the core's words.

export const ABOUT_NAME_PREFIX = /^option `namePrefix`: /;

export const CONTROLS: [RegExp, string][] = [
  [/^option `nullable`: /, "Spelling of null, under Options: "],
  [/the option `nullable`/, "“Spelling of null”, under Options,"],
  [ABOUT_NAME_PREFIX, "Host's name prefix, under Options: "],
  [/map each with the `scalars` option.*/s, "map each in the file `scalars.json`"],
  [/which was not handed in/, "which is not in this workspace; press Open to add it"],
  [/pass `operations` at least one/, "write or open at least one"],
  [
    /add it to `files` or `imports`.*/s,
    "press Open to add it, or paste it into a new file of that name",
  ],
  [/give it under the name that is imported.*/s, "rename it with the pencil beside the file tabs"],
  [/raise (the limits? )?`\w+`( and `\w+`)?/, "$& in the command or the library"],
];

export function inPageTerms(message: string): string {
  return CONTROLS.reduce((text, [advice, control]) => text.replace(advice, control), message);
}
