// A profile's samples as trees and tables of methods.
import { simple } from "./format";
import { overlaps, type Stretch } from "./state";
import type { Profile, ProfiledMethod } from "./types";

const NO_METHOD = -1;

/** The calls of one method on one path. Most are too light to be drawn, so they are made at need. */
export class Call {
  weight = 0;
  /** Its weight in the stretch with which this one is compared. */
  before = 0;
  tiers: Record<string, number> = {};
  private known?: Map<number, Call>;

  constructor(
    readonly method = NO_METHOD,
    private readonly findChildren = () => new Map<number, Call>(),
  ) {}

  get children() {
    return (this.known ??= this.findChildren());
  }

  add(weight: number, before: number, tier?: string) {
    this.weight += weight;
    this.before += before;
    if (tier && weight > 0) this.tiers[tier] = (this.tiers[tier] ?? 0) + weight;
  }
}

export const nameOf = (method: ProfiledMethod) =>
  method.label ?? `${method.class}.${method.method}`;
export const shortNameOf = (method: ProfiledMethod) =>
  method.label ?? `${simple(method.class)}.${method.method}`;

export interface MethodRow {
  index: number;
  self: number;
  total: number;
  selfBefore: number;
}

/** A node of the profile, and the one whose weight it stands for. */
type Step = [node: number, weighed: number];

export class Calls {
  readonly tree: Call;
  private readonly totals: Float64Array;
  private readonly earlier: Float64Array;
  /** Those with any weight, but for the root. The next two link them; 0 is none. */
  private readonly nodes: number[] = [];
  private readonly firstChild: Int32Array;
  private readonly nextSibling: Int32Array;

  constructor(
    readonly profile: Profile,
    stretch?: Stretch,
    baseline?: Stretch,
  ) {
    this.totals = this.weigh(stretch);
    const size = this.totals.length;
    this.earlier = baseline ? this.weigh(baseline) : new Float64Array(size);
    this.firstChild = new Int32Array(size);
    this.nextSibling = new Int32Array(size);
    for (let node = 1; node < size; node++) {
      if (this.totals[node] === 0 && this.earlier[node] === 0) continue;
      this.nodes.push(node);
      this.nextSibling[node] = this.firstChild[this.parentOf(node)];
      this.firstChild[this.parentOf(node)] = node;
    }
    this.tree = new Call(NO_METHOD, () => this.merge(this.callees([0, 0]), this.callees));
    this.tree.add(this.totals[0], this.earlier[0]);
  }

  private callees = ([node]: Step) => {
    const steps: Step[] = [];
    for (let child = this.firstChild[node]; child !== 0; child = this.nextSibling[child])
      steps.push([child, child]);
    return steps;
  };

  private caller = ([node, weighed]: Step): Step[] =>
    this.parentOf(node) === 0 ? [] : [[this.parentOf(node), weighed]];

  /** One call for each method among the steps. `next` leads to its children. */
  private merge(steps: Step[], next: (step: Step) => Step[]) {
    const calls = new Map<number, Call>();
    const stepsOf = new Map<number, Step[]>();
    for (const step of steps) {
      const [method, , , tier] = this.placeOf(step[0]);
      if (!calls.has(method)) {
        const own: Step[] = [];
        stepsOf.set(method, own);
        calls.set(method, new Call(method, () => this.merge(own.flatMap(next), next)));
      }
      stepsOf.get(method)!.push(step);
      calls.get(method)!.add(this.totals[step[1]], this.earlier[step[1]], tier);
    }
    return calls;
  }

  /** Each with those below it. A node comes after its parent. */
  private weigh(stretch?: Stretch) {
    const { cells, nodes, startMillis, sliceMillis } = this.profile;
    const weights = new Float64Array(nodes.length / 2);
    for (let i = 0; i < cells.length; i += 3) {
      const from = startMillis + cells[i] * sliceMillis;
      if (overlaps(stretch, from, from + sliceMillis)) weights[cells[i + 1]] += cells[i + 2];
    }
    for (let node = weights.length - 1; node > 0; node--)
      weights[this.parentOf(node)] += weights[node];
    return weights;
  }

  private parentOf = (node: number) => this.profile.nodes[2 * node];
  private placeOf = (node: number) => this.profile.places[this.profile.nodes[2 * node + 1]];
  private isLabel = (method: number) => this.profile.methods[method].label !== undefined;

  /** Leaves out those that lie below another that passes, so that nothing counts twice. */
  private outermost(passes: (method: number) => boolean) {
    const isCovered = new Uint8Array(this.totals.length);
    return this.nodes.filter((node) => {
      const isBelow = isCovered[this.parentOf(node)] === 1;
      isCovered[node] = isBelow || passes(this.placeOf(node)[0]) ? 1 : 0;
      return isCovered[node] === 1 && !isBelow;
    });
  }

  weightOf(passes: (method: number) => boolean) {
    return this.outermost(passes).reduce((sum, node) => sum + this.totals[node], 0);
  }

  /** A tree that grows from the method to its callers, and on to theirs. */
  callersOf(method: number) {
    const starts = this.outermost((other) => other === method).map((node): Step => [node, node]);
    const root = new Call(NO_METHOD, () => this.merge(starts, this.caller));
    for (const [start] of starts) root.add(this.totals[start], this.earlier[start]);
    return root;
  }

  /** Where in the method the weight lies, with that of the calls that it makes there. */
  inside(method: number) {
    const all = new Call(method);
    const byPc = new Map<number, number>();
    const inlined = new Set<number>();
    for (const node of this.nodes) {
      const [own, pc, , tier] = this.placeOf(node);
      const parent = this.parentOf(node);
      if (tier === "inlined" && parent !== 0 && this.placeOf(parent)[0] === method)
        inlined.add(own);
      if (own !== method) continue;
      all.add(this.totals[node], 0, tier);
      byPc.set(pc, (byPc.get(pc) ?? 0) + this.totals[node]);
    }
    const shares = new Map([...byPc].map(([pc, weight]) => [pc, weight / all.weight]));
    return { all, shares, inlined: [...inlined] };
  }

  methods() {
    const rows: MethodRow[] = [];
    const open = new Int32Array(this.profile.methods.length);
    const visit = (parent: number, caller?: MethodRow) => {
      for (let node = this.firstChild[parent]; node !== 0; node = this.nextSibling[node]) {
        const index = this.placeOf(node)[0];
        if (this.isLabel(index)) {
          visit(node);
          continue;
        }
        const row = (rows[index] ??= { index, self: 0, total: 0, selfBefore: 0 });
        row.self += this.totals[node];
        row.selfBefore += this.earlier[node];
        if (caller) {
          caller.self -= this.totals[node];
          caller.selfBefore -= this.earlier[node];
        }
        if (open[index]++ === 0) row.total += this.totals[node];
        visit(node, row);
        open[index]--;
      }
    };
    visit(0);
    return Object.values(rows);
  }

  collapsed() {
    const lines: string[] = [];
    const visit = (call: Call, callers: string) => {
      const path = callers + nameOf(this.profile.methods[call.method]).replace(/[;\p{Cc}]/gu, "_");
      let self = call.weight;
      for (const child of call.children.values()) {
        self -= child.weight;
        visit(child, `${path};`);
      }
      if (self > 0) lines.push(`${path} ${self}\n`);
    };
    this.tree.children.forEach((call) => visit(call, ""));
    return lines.join("");
  }
}
