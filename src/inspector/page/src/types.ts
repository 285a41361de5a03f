// The answers of the API, which docs/inspector.md describes.

export interface Vm {
  pid: number;
  command: string;
  ended: boolean;
  steps: number;
  exitCode?: number;
  progress?: number;
  example?: string;
  output?: string;
}
export interface Usage {
  used: number;
  committed: number;
  limit: number;
}
export type Space = "eden" | "survivor0" | "survivor1" | "old";
export type Areas = Record<Space | "heap" | "methodArea" | "codeCache" | "direct", Usage> & {
  uptimeMillis: number;
  directBuffers: number;
  classes: number;
  unloadedClasses: number;
  minorCollections: number;
  fullCollections: number;
  tenuringThreshold: number;
  ages: number[];
  tlabs: { thread: string; offset: number; size: number; used: number; allocated: number }[];
  resident: Record<string, number>;
  residentTotal: number;
};
export type Sample = Record<Space | "uptimeMillis" | "methodArea" | "direct", number>;
export interface Pools {
  eden: number;
  survivor: number;
  old: number;
}
export interface Collection {
  id: number;
  kind: "minor" | "full";
  cause: string;
  uptimeMillis: number;
  pauseMicros: number;
  before: Pools;
  after: Pools;
  promoted?: number;
}
export interface Value {
  type?: string;
  value?: number | string | boolean | null;
  object?: number;
  class?: string;
  text?: string;
  length?: number;
  describes?: string;
}
export interface Slot extends Value {
  slot: number;
  name?: string;
}
export interface Field extends Value {
  name: string;
  offset: number;
  size: number;
  static?: boolean;
}
export interface HeapObject extends Value {
  object: number;
  classId: number;
  address: number;
  bytes: number;
  space: Space;
  age: number;
  hash: number;
  locked: boolean;
  fieldCount: number;
  fields: Field[];
}
export interface Tally {
  classId: number;
  class: string;
  count: number;
  bytes: number;
  retained?: number;
  typical?: number;
}
export interface Census {
  uptimeMillis: number;
  classes: Tally[];
  largest?: (Value & { retained: number })[];
}
export interface MethodName {
  classId: number;
  class: string;
  methodIndex: number;
  method: string;
  descriptor: string;
}
export interface Position extends MethodName {
  pc?: number;
  line?: number;
  instruction?: string;
}
export interface Frame extends Position {
  locals?: Slot[];
  stack?: Slot[];
  tier?: string;
  inlined?: boolean;
  bytes?: number;
  skipped?: number;
  calls?: number[];
}
export interface Thread {
  threadId: number;
  name: string;
  state: string;
  frameCount: number;
  javaBytes: number;
  nativeBytes: number;
  limit: number;
  top?: Position;
}
export interface Stack extends Thread {
  frames: Frame[];
  nativeCalls: { library?: string; function?: string; offset?: number }[];
}
export interface Constant {
  index: number;
  tag: string;
  symbol: string;
  resolved?: boolean;
  target?: string;
  constant?: Value;
}
export interface Step extends Frame {
  pc: number;
  locals: Slot[];
  stack: Slot[];
  thread: string;
  threadId: number;
  stackBytes: number;
  operand?: Constant;
  resolved: number[];
  callers: Frame[];
  statics: Field[];
  objects: HeapObject[];
}
export interface Method extends MethodName {
  source: string;
  maxStack?: number;
  maxLocals?: number;
  code?: { pc: number; line: number; instruction: string; operand?: Constant }[];
  handlers?: { from: number; to: number; handler: number; catches: string }[];
  variables?: { slot: number; name: string; declared: string; from: number; to: number }[];
}
export interface Loader {
  loaderId: number;
  type: string;
  builtIn: boolean;
  classes: number;
  used: number;
  firstClassId?: number;
}
export interface ClassSummary {
  classId: number;
  class: string;
  loaderId: number;
  state: string;
  bytes: number;
}
export interface ClassDetail extends ClassSummary {
  version: string;
  instanceBytes: number;
  supertypes: ClassSummary[];
  fields: (Field & { declared: string; flags: number })[];
  methods: (MethodName & { flags: number; bytes: number })[];
  vtable: MethodName[];
  constants: Constant[];
}
export interface Path {
  verdict: "reachable" | "unreachable" | "permanent";
  reachable?: number;
  root?: Partial<MethodName> & { kind: string; thread?: string; slot?: number; name?: string };
  path?: (Value & { via?: string; name?: string; skipped?: number })[];
}
export interface Code {
  baselineMethods: number;
  baselineBytes: number;
  optimizedMethods: number;
  optimizedBytes: number;
  deoptimizationCount: number;
  matches: number;
  methods: (MethodName & {
    tier: string;
    bytes: number;
    bytecodeBytes: number;
    retired: boolean;
    loop?: number;
  })[];
  deoptimizations: (Position & { reason: string })[];
  allocations: (Position & {
    compiledIn: string;
    allocated: string;
    fate: string;
    callee?: string;
    reason: string;
  })[];
}

export interface Answers {
  session: { vm: Vm | null };
  choices: {
    vms: { pid: number; command: string }[];
    examples: { name: string; arguments: string }[];
  };
  areas: Areas;
  history: { samples: Sample[] };
  collections: { collections: Collection[] };
  histogram: Census;
  retained: Census;
  instances: { class: string; count: number; instances: HeapObject[] };
  object: HeapObject;
  path: Path;
  followed: {
    followed: {
      object: number;
      class: string;
      moves: { collection?: number; space: string; age: number; address: number }[];
    }[];
  };
  allocations: {
    sampling: boolean;
    sites: { class: string; place: string; caller: string; bytes: number; samples: number }[];
  };
  loaders: { loaders: Loader[] };
  classes: { matches: number; classes: ClassSummary[] };
  class: ClassDetail;
  method: Method;
  source: { source: string };
  strings: {
    count: number;
    capacity: number;
    matches: number;
    strings: (Value & { space: string })[];
  };
  threads: { threads: Thread[] };
  stack: Stack;
  code: Code;
  stepping: { state: "running" | "stepping" | "stopped"; breakpoints: string[] };
  steps: { first: number; steps: Step[] };
}
