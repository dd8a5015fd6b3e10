/* What the interpreter's parser and its executor share. */
#ifndef TAKT_HOST_CALIBRATE_INTERPRETER_OPERATIONS_H
#define TAKT_HOST_CALIBRATE_INTERPRETER_OPERATIONS_H

enum step_operand_kind {
    STEP_CONSTANT,
    STEP_REGISTER,
    STEP_MEMORY,
};

/* With the stems of their mnemonics. The first that fits is taken. */
/* clang-format off */
#define OPERATIONS(X) \
    X(NOTHING, "nop|lfence") X(PREFETCH, "prefetch") \
    X(COPY_STRING, "rep movs") X(FILL_STRING, "rep stos") \
    X(EXTEND_SIGN, "movs[bwl][wlq]$") X(MOVE, "mov") X(MOVE_IF, "cmov") X(SET_IF, "set") \
    X(ADDRESS, "lea") X(TO_DOUBLE, "cvtsi2sd") X(FROM_DOUBLE, "cvttsd2si") X(DIVIDE, "divsd") \
    X(ADD, "add") X(SUBTRACT, "sub") X(COMPARE, "cmp") X(AND, "and") X(TEST, "test") X(OR, "or") \
    X(XOR, "xor") X(MULTIPLY, "imul") X(INCREMENT, "inc") X(DECREMENT, "dec") X(NEGATE, "neg") \
    X(NOT, "not") X(SHIFT_LEFT, "shl") X(SHIFT_RIGHT, "shr") X(SHIFT_SIGNED, "sar") \
    X(ROTATE, "rol") X(EXCHANGE_ADD, "lock xadd") X(PUSH, "push") X(POP, "pop") X(CALL, "call") \
    X(RETURN, "ret") X(JUMP, "jmp") X(JUMP_IF, "j")
/* clang-format on */

#define OPERATION_NAME(name, stem) DO_##name,
enum operation {
    OPERATIONS(OPERATION_NAME)
};

#endif
