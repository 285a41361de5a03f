import type { Text } from "./text";

/** Each example's title, the view in which it opens, and what to watch there. */
export const lessons: Record<string, [title: Text, route: string, watch: Text]> = {
  frame: [
    "A frame, step by step",
    "stepping",
    "Press Into again and again. A long takes two slots, second reuses the slot of first, arguments become the locals of add, and the exception finds its handler.",
  ],
  overflow: [
    "Stack overflow",
    "threads",
    "Each call adds a frame to the stack of main, until it reaches its limit: the 256 KB of -Xss, less a reserve for native code.",
  ],
  ageing: [
    "Ageing and promotion",
    "heap",
    "Eden fills and empties, and what survives five collections is promoted. Under Classes, open Ageing$Survivor and follow one that is in Eden.",
  ],
  "heap-leak": [
    "A heap leak",
    "heap/classes",
    "Something keeps growing. Click the class that holds the most to see why its objects are alive.",
  ],
  "loader-leak": [
    "A class loader leak",
    "methods",
    "The number of plugin loaders only grows. Ask why they are not unloaded.",
  ],
  intern: [
    "String.intern",
    "stepping",
    "Press Over and compare the numbers after #. The built string is another object, but intern gives back the literal.",
  ],
  "escape-on": [
    "Escape analysis on",
    "code",
    "The Point in distance never leaves its method, so its allocation is removed. Eden hardly fills.",
  ],
  "escape-off": [
    "Escape analysis off",
    "heap",
    "The same program with the analysis off: each Point is allocated, and Eden fills again and again.",
  ],
  direct: [
    "Direct memory",
    "native",
    "Each buffer is tiny in the heap and takes a megabyte outside it. That is freed only after a collection finds the buffer dead.",
  ],
  native: [
    "A native call that calls back",
    "threads",
    "The stack of main holds a Java frame, then C frames, then a Java frame again.",
  ],
};
