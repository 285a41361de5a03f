// The answers of the API, which docs/inspector-api.md describes.

/** Each answer of the VM has these. */
export interface Moment {
  atMillis: number;
  stoppedMicros: number;
  longestMicros: number;
}
export interface Vm {
  pid: number;
  command: string;
  ended: boolean;
  uptimeMillis: number;
  pauseGoalMillis: number;
  steps: number;
  hasStops: boolean;
  hasLastState?: boolean;
  suspended?: boolean;
  stopped?: Position & { thread: string };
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
  thread?: string;
}
export interface Slot extends Value {
  slot: number;
  name?: string;
  declared?: string;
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
  own?: boolean;
}
export interface Census {
  uptimeMillis: number;
  reachable?: boolean;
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
  lock?: Value;
  owner?: string;
  ownerId?: number;
  carries?: string;
  pinned?: string;
}
export interface Stack extends Thread {
  frames: Frame[];
  monitors: (Value & { takenIn?: MethodName })[];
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
  virtualId?: number;
  stackBytes: number;
  after: "breakpoint" | "into" | "over" | "out";
  atMillis: number;
  frameCount: number;
  staticCount: number;
  moreObjects: boolean;
  operand?: Constant;
  resolved: number[];
  callers: Frame[];
  statics: Field[];
  objects: HeapObject[];
}
export interface Attribute {
  name: string;
  lines: string[];
}
export interface Method extends MethodName {
  hasAllAttributes: boolean;
  attributes: Attribute[];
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
  typeId?: number;
}
export interface ClassSummary {
  classId: number;
  class: string;
  loaderId: number;
  state: string;
  bytes: number;
  changed?: "transformed" | "redefined";
}
export interface ClassDetail extends ClassSummary {
  version: string;
  instanceBytes: number;
  supertypes: ClassSummary[];
  fields: (Field & { declared: string; flags: number; attributes: Attribute[] })[];
  hasAllAttributes: boolean;
  attributes: Attribute[];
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
  deoptimizationMatches: number;
  allocationMatches: number;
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
export interface Slices {
  startMillis: number;
  sliceMillis: number;
  cells: number[];
}
export type ProfiledMethod = MethodName & { own?: boolean; label?: string };
export interface Profile extends Slices {
  sampling: boolean;
  full: boolean;
  methods: ProfiledMethod[];
  places: [method: number, pc: number, line: number, tier: string][];
  nodes: number[];
}
export interface EventKind extends Partial<Position> {
  lane: string;
  cause?: string;
  collection?: string;
  tier?: string;
}
export interface Timeline extends Slices {
  kinds: EventKind[];
}
export interface StartUp {
  steps: { step: string; micros: number }[];
  files: { file: string; outcome: string; reason: string }[];
  origins: { origin: string; count: number; own: number; examples: string[] }[];
  reusedMethods: number;
  verifyingMicros: number;
  initializingMicros: number;
  initializers: {
    classId: number;
    class: string;
    startMillis: number;
    ownMicros: number;
    micros: number;
  }[];
}
/** In percent. What is marked is used too. */
export type OldPart = Record<"used" | "marked" | "unswept", number>;
export interface VirtualGroup {
  count: number;
  name: string;
  state: string;
  lock?: Value;
  carrier?: string;
  carrierId?: number;
  pinned?: string;
  frameCount: number;
  frames: (Position & { own: boolean })[];
}
export interface Stepping {
  state: "running" | "stepping" | "stopped";
  breakpoints: string[];
  states: string[];
  stepping: string[];
}

export type Answers = { [N in keyof AnswersOfVm]: AnswersOfVm[N] & Moment } & {
  session: { vm: Vm | null };
  choices: {
    vms: { pid: number; command: string }[];
    examples: { name: string; arguments: string }[];
  };
  history: { samples: Sample[] };
  mark: Partial<Census & Moment>;
  source: { source: string };
  steps: { first: number; steps: Step[] };
};

interface AnswersOfVm {
  areas: Areas;
  profile: Profile;
  timeline: Timeline;
  startup: StartUp;
  oldLayout: { phase: string; cycles: number; extent: number; parts: OldPart[] };
  virtualThreads: { count: number; groupCount: number; groups: VirtualGroup[] };
  arenas: {
    count: number;
    bytes: number;
    arenas: (Value & { kind: string; segments: number; bytes: number })[];
  };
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
    matches: number;
    sites: { class: string; place: string; caller: string; bytes: number; samples: number }[];
  };
  loaders: { loaders: Loader[] };
  classes: { matches: number; classes: ClassSummary[] };
  class: ClassDetail;
  method: Method;
  strings: {
    count: number;
    capacity: number;
    matches: number;
    strings: (Value & { space: string })[];
  };
  threads: { threads: Thread[]; deadlocks: number[][]; hasVirtual: boolean };
  stack: Stack;
  code: Code;
  stepping: Stepping;
}
