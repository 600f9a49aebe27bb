// Makes CPython's guard against deep C recursion trip before the browser's stack overflows, which is fatal.
// CPython watches the stack in its own memory. Calls that pass through the interpreter take up to 3.3 times as
// much of the browser's, which holds 1 MB. Containers take almost none of CPython's, so they are made to.

const C_STACK = 280_000;
const [TP_DEALLOC, TP_REPR, TP_RICHCOMPARE] = [52, 66, 67];
const [I32, LOCAL_GET, GLOBAL_GET, GLOBAL_SET, CALL, ADD, SUBTRACT, END] = [
  127, 32, 35, 36, 16, 106, 107, 11,
];
const PUSH_160 = [65, 160, 1];

/** A module whose `f` calls the imported `f` with the stack pointer `s` moved down. */
function paddingModule(parameters, results) {
  const sized = (bytes) => [bytes.length, ...bytes];
  const name = (letter) => sized([letter.charCodeAt(0)]);
  const move = (how) => [GLOBAL_GET, 0, ...PUSH_160, how, GLOBAL_SET, 0];
  const passOn = Array.from({ length: parameters }, (_, index) => [LOCAL_GET, index]).flat();
  const sections = {
    1: [1, 0x60, ...sized(Array(parameters).fill(I32)), ...sized(Array(results).fill(I32))],
    2: [2, ...name("e"), ...name("f"), 0, 0, ...name("e"), ...name("s"), 3, I32, 1],
    3: [1, 0],
    7: [1, ...name("f"), 0, 1],
    10: [1, ...sized([0, ...move(SUBTRACT), ...passOn, CALL, 0, ...move(ADD), END])],
  };
  const body = Object.entries(sections).flatMap(([id, bytes]) => [id, ...sized(bytes)]);
  return new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, ...body));
}

/** `anyClass` is the address of a class that was defined in Python. */
export function guardStack(module, exports, anyClass) {
  const { __indirect_function_table: table, __stack_pointer: s } = exports;
  const containers = [module._PyList_Type, module._PyTuple_Type, module._PyDict_Type];
  for (const [slot, types, padding] of [
    [TP_RICHCOMPARE, containers, paddingModule(3, 1)],
    [TP_REPR, containers, paddingModule(1, 1)],
    [TP_DEALLOC, [...containers, anyClass], paddingModule(1, 0)],
  ])
    for (const index of types.map((type) => module._PyType_GetSlot(type, slot)))
      table.set(index, new WebAssembly.Instance(padding, { e: { f: table.get(index), s } }).exports.f);
  const bottom = module._emscripten_stack_get_base() - C_STACK;
  module._PyUnstable_ThreadState_SetStackProtection(module._PyThreadState_Get(), bottom, C_STACK);
}
