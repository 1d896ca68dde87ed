// Types that every module can name without an import.

// The API's messages as JSON, as far as the dashboard reads them. A 64-bit integer comes as text.

type Value = { real?: number; integer?: string; text?: string; flag?: boolean };
type Point = Record<string, Value>;
type Ends = { low?: number; high?: number };
type Estimate = { value: number; low: number; high: number };
type Span = { low: number | string; high: number | string; log: boolean; step?: number | string; periodic?: boolean };

interface Parameter {
  name: string;
  float_range?: Span;
  int_range?: Span;
  ordinal?: { values: Value[] };
  categorical?: { values: Value[] };
  when: Record<string, { values: Value[] }>;
  guess?: Value;
  fidelity: boolean;
  descriptors?: { columns: string[]; numbers: (number | string)[] };
}

interface Definition {
  parameters: Parameter[];
  minimize: string[];
  maximize: string[];
  track: string[];
  constraints: string[];
  outcome_constraints: string[];
  learn_from: string[];
  target: Record<string, number>;
  bounds: Record<string, Ends>;
  explore?: string;
  cost?: string;
  budget?: string;
  seed?: string;
  lease?: number;
  candidate_count?: string;
}

interface Study {
  id: string;
  name: string;
  owner: string;
  role: string;
  note: string;
  tags: string[];
  goal: string;
  definition: Definition;
  metrics: string[];
  required_metrics: string[];
  limits: Record<string, Ends>;
  trial_count: string;
  spent: string;
  revision: string;
  update_time: string;
}

interface Trial {
  number: string;
  state: string;
  origin: string;
  params: Point;
  planned: Point;
  attrs: Point;
  metrics: Record<string, number>;
  stderr: Record<string, number>;
  gradient: Record<string, number>;
  residuals: number[];
  expected: Record<string, Estimate>;
  note: string;
  reason: string;
  excluded: boolean;
  skipped: boolean;
  outside: boolean;
  feasible: boolean;
}

type Belief = { mean: number; true_quantiles: number[]; measured_quantiles: number[] };
type Prediction = { params: Point; metrics: Record<string, Belief>; extrapolating: boolean; outside: boolean };
type Check = { trial: string; metric: string; measured: number; predicted: Estimate; suspect: boolean };
type Column = { title: string; examples: string[]; numeric: boolean; role: string; match: string };
type StudyEvent = { revision: string; time: string; who: string; kind: string; trial?: string; reason: string };
type Change = { event: StudyEvent; lines: string[] };
type Token = { id: string; label: string; role: string; study: string; expire_time?: string };
type Imported = { study: Study; added: string; told: string; corrected: string; unchanged: string; notices: string[] };
type Figures = { figures: string[] };
type Paged = { next_page_token: string };
type TrialPage = Paged & { trials: Trial[] };

/** By call. One that is not listed has a reply that the dashboard does not read. */
interface Replies {
  Ask: { trials: Trial[] };
  CheckModel: { checks: Check[] };
  Correct: { trial: Trial };
  CreateStudy: { study: Study };
  CreateToken: { secret: string };
  DrawComparison: Figures;
  DrawModel: Figures;
  DrawResults: Figures;
  ExportReport: { content: string };
  ExportTable: { content: string };
  FindRelated: { names: string[] };
  GetAdvice: { stop: boolean; reason: string };
  GetBest: { trial?: Trial };
  GetImportances: { shares: Record<string, number> };
  GetProgress: { counts: Record<string, string>; feasible: { trials: string[] }; infeasible: { trials: string[] } };
  GetSlices: { centre: Point };
  GetStudy: { study: Study };
  GetTrial: { trial: Trial };
  ImportTable: Imported;
  ListChanges: Paged & { changes: Change[] };
  ListColumns: { columns: Column[] };
  ListEvents: Paged & { events: StudyEvent[] };
  ListPareto: TrialPage;
  ListShares: { roles: Record<string, string> };
  ListStudies: Paged & { studies: Study[] };
  ListTokens: { tokens: Token[] };
  ListTrials: TrialPage;
  Predict: { predictions: Prediction[] };
  Recommend: { prediction?: Prediction };
  UpdateStudy: { effects: string[] };
}
type Reply<Name> = Name extends keyof Replies ? Replies[Name] : unknown;

/** It has a code if it comes from a call. */
type Refusal = Error & { code?: string };
/** It has neither a value nor an error while it loads. */
type Answer<T> = { value?: T; error?: Refusal };

// A definition as its form holds it. Numbers are text, as they were typed.

/** The content is in base64. After a reload only the name is left. */
type ChosenFile = { name: string; content: string };
type ConditionRow = { parent: string; values: string };

interface ParameterRow {
  name: string;
  kind: string;
  low: string;
  high: string;
  step: string;
  log: boolean;
  periodic: boolean;
  values: string;
  guess: string;
  fidelity: boolean;
  backfill: string;
  descriptors: ChosenFile;
  conditions: ConditionRow[];
  /** What the row was made from, unless it is new. */
  stored?: Parameter;
}

interface ResultRow {
  name: string;
  goal: string;
  target: string;
  atLeast: string;
  atMost: string;
  lowest: string;
  highest: string;
  isCost: boolean;
  stored?: { name: string };
}

interface Draft {
  name: string;
  results: ResultRow[];
  parameters: ParameterRow[];
  rules: string;
  budget: string;
  lease: string;
  seed: string;
  learnFrom: string[];
  candidates: ChosenFile;
  liftsCandidates: boolean;
}

// The page.

type LiveStudy = import("./live.js").LiveStudy;
type Plate = import("./plate.js").Plate;
type Sheet = ReturnType<typeof import("./sheet.js").noSheet>;

/** What is in the boxes, by parameter or metric. */
type Texts = Record<string, string>;
type TextOf = (name: string) => string;
/** An event from a text box, a list or a tick box. */
type BoxEvent = { target: HTMLInputElement };

/** A description of an element, which `view.js` makes real. */
type Part = { tag: string; props: Record<string, any>; children: (Part | string)[] };
type Content = Part | string | number | boolean | null | undefined | Content[];
