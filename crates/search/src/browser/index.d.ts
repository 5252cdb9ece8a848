// What `Exported` in browser.rs is as JSON.

export type Action = "Get" | "List" | "Create" | "Update" | "Delete" | "Perform";

export interface Index {
  terms: string[];
  postings: number[][];
  entries: Entry[];
  apis: number[][];
  brands: number[];
  twins: { post: number; get: number; is_same: boolean }[];
  lexicon: Lexicon;
  weights: Record<string, number>;
  fit: [wish: Action, done: Action, fit: number][];
}

export interface Entry {
  name: string;
  route: string;
  title: number[];
  path: number[];
  settable: number[];
  action: Action;
  resource_terms: number;
  parents: number;
  api: number;
  is_outdated: boolean;
}

export interface Lexicon {
  lists: Record<string, string[]>;
  actions: Record<string, Action>;
  thesaurus: string[];
}
