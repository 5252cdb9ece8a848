// What QuickJS has and TypeScript's library does not declare.
interface JSON {
  rawJSON(json: string): unknown;
}
