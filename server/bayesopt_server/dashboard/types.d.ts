// The API's messages as JSON, as far as the dashboard reads them. A 64-bit integer comes as text.

type Value = { real?: number; integer?: string; text?: string; flag?: boolean };
type Point = Record<string, Value>;
type Ends = { low?: number; high?: number };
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
  expected: Record<string, { value: number; low: number; high: number }>;
  note: string;
  reason: string;
  excluded: boolean;
  skipped: boolean;
  outside: boolean;
  feasible: boolean;
}

type Belief = { mean: number; true_quantiles: number[]; measured_quantiles: number[] };
type Column = { title: string; examples: string[]; numeric: boolean; role: string; match: string };
type Refusal = Error & { code?: string; reason?: string };

/** A description of an element, which `view.js` makes real. */
type Part = { tag: string; props: Record<string, any>; children: (Part | string)[] };
type Content = Part | string | number | boolean | null | undefined | Content[];
