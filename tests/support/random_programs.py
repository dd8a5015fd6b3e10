"""Seeded x86-64 programs that end by printing their registers, flags and memory.

None reads a flag that its instruction leaves undefined, so an emulator must print the same.
They also avoid what QEMU 7.2 gets wrong: the flags after cmpxchg8b and cmpxchg16b, shld with both
a constant and RIP, and a gather whose indices are in xmm4.
"""

import random

WHOLE = ["rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi", *(f"r{n}" for n in range(8, 16))]
NAMES = {
    name: dict(zip("qlwb", parts, strict=True))
    for name in WHOLE
    for parts in [
        (name, name + "d", name + "w", name + "b")
        if name[1].isdigit()
        else (name, "e" + name[1:], name[1:], name[1:].rstrip("x") + "l")
    ]
}
CONDITIONS = [no + name for name in ("o", "b", "e", "be", "s", "p", "l", "le") for no in ("", "n")]
DEFINED_FLAGS = 0xCC5
DATA_BYTES = 8192
FEATURES = {"avx2", "bmi2", "fsgsbase", "movbe", "xsave", "cx16"}


class Writer:
    """Each `piece_` method returns some code that may stand anywhere."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.labels = 0
        self.depth = 0
        self.pieces = [getattr(self, name) for name in dir(self) if name.startswith("piece_")]

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def register(self, size="q", among=WHOLE):
        return "%" + NAMES[self.pick(among)][size]

    def vector(self, kind="x"):
        return f"%{kind}mm{self.random.randrange(16)}"

    def place(self, alignment=1):
        return self.random.randrange(1024, 4096, alignment)

    def memory(self, alignment=1, among=WHOLE):
        """Code that keeps the flags, and an operand that it prepares."""
        base, index = self.random.sample(among, 2)
        at, scale = self.place(alignment), self.pick([1, 2, 4, 8])
        steps, extra = self.random.randrange(-40, 40), self.pick([0, 8, -128, 127, 128, -700])
        rest, segment = at - steps * scale - extra, self.pick(["%fs", "%gs"])
        both = f"mov ${steps}, %{index}; mov ${rest}"
        narrow = f"{extra}(%{NAMES[base]['l']}, %{NAMES[index]['l']}, {scale})"
        junk = self.random.getrandbits(30) << 32
        return self.pick(
            [
                ("", f"data+{at}(%rip)"),
                ("", f"data+{at}(%rip)"),
                ("", f"data+{at}(%eip)"),
                ("", f"data+{at}"),
                ("", f"{segment}:{at}"),
                (f"mov $data+{at}, %{base}", f"(%{base})"),
                (f"mov ${at - extra}, %{base}", f"{segment}:{extra}(%{base})"),
                (f"mov ${steps}, %{index}", f"data+{rest + extra}(, %{index}, {scale})"),
                (f"mov ${steps}, %{index}", f"{segment}:{rest + extra}(, %{index}, {scale})"),
                (f"{both}+data, %{base}", f"{extra}(%{base}, %{index}, {scale})"),
                (f"{both}, %{base}", f"{segment}:{extra}(%{base}, %{index}, {scale})"),
                (f"mov ${steps}, %{index}; movabs $data+{rest + junk}, %{base}", narrow),
                *[("", f"-{self.random.randrange(64, 129)}(%rsp)")] * (alignment == 1),
            ]
        )

    def on_memory(self, *templates, alignment=1, among=WHOLE):
        """In a template, {m} is the operand, and {r} a register of the size {s}."""
        prepare, operand = self.memory(alignment, among)
        size = self.pick("qlwb")
        fields = {name: self.register(name) for name in "qlwb"}
        fields |= {"x": self.vector(), "y": self.vector("y"), "z": self.vector("y")}
        fields |= {"h": self.pick(["%ah", "%bh", "%ch", "%dh"]), "i": self.random.randrange(128)}
        text = self.pick(templates).format(m=operand, s=size, r=self.register(size), **fields)
        return f"{prepare}; {text}"

    def some(self, most=4):
        self.depth += 1
        count = self.random.randint(0, most) if self.depth < 4 else 0
        text = "\n".join(self.pick(self.pieces)() for _ in range(count))
        self.depth -= 1
        return text + "\n"

    def piece_arithmetic(self):
        name = self.pick(
            ["add", "sub", "adc", "sbb", "and", "or", "xor", "cmp", "test", "mov", "xchg"]
        )
        forms = [name + "{s} {r}, {m}", name + "{s} {m}, {r}"]
        return self.on_memory(*forms, *[name + "{s} ${i}, {m}"] * (name != "xchg"))

    def piece_other_integers(self):
        return self.on_memory(
            *("inc{s} {m}", "neg{s} {m}", "not{s} {m}", "xadd{s} {r}, {m}", "movzbl {m}, {l}"),
            *("movswq {m}, {q}", "movslq {m}, {q}", "crc32q {m}, {q}", "popcnt {m}, {q}"),
            *("movbe {m}, {l}", "movbe {q}, {m}", "shlx {q}, {m}, %rbx", "rorx $9, {m}, {q}"),
            *("mulx {m}, %rsi, %rdi", "mulq {m}; cmp {q}, %rax", "imul ${i}, {m}, {q}; neg {q}"),
            *("shlq %cl, {m}; neg {q}", "shld %cl, {q}, {m}; neg {q}", "cmpxchgq {q}, {m}"),
            *("lea {m}, {q}", "lea {m}, {l}", "lea {m}, {w}", "nopl {m}", "prefetcht0 {m}"),
        )

    def piece_atomic(self):
        return self.on_memory(
            *("lock add{s} {r}, {m}", "lock xadd{s} {r}, {m}", "lock cmpxchg16b {m}; neg {q}"),
            *("cmpxchg16b {m}; neg {q}", "clflush {m}"),
            alignment=16,
        )

    def piece_few_registers_left(self):
        """No REX prefix, so only the first eight can stand in for the operand."""
        at = self.place(8)
        return self.pick(
            [
                f"mov ${at}, %esi; cmpxchg8b %fs:(%rsi); neg %eax",
                f"cmpxchg8b data+{at}(%rip); neg %eax",
                f"mov ${at}, %esi; mov $8, %edi; pcmpestri $0, %gs:(%rsi, %rdi), %xmm1",
            ]
        )

    def piece_high_bytes(self):
        return self.on_memory("add {h}, {m}", "mov {m}, {h}", "xchg {h}, {m}", among=WHOLE[:7])

    def piece_flags(self):
        condition = self.pick(CONDITIONS)
        return self.on_memory(
            f"set{condition} {{m}}",
            f"cmov{condition} {{m}}, {{q}}",
            f"pushfq; andq ${DEFINED_FLAGS}, (%rsp); mov (%rsp), {{q}}; popfq",
            "cmc",
        )

    def piece_whole_address(self):
        register, at = self.pick(["%al", "%ax", "%eax", "%rax"]), self.place()
        where = self.pick([f"data+{at}", f"%fs:{at}", f"%gs:{at}"])
        return self.pick([f"movabs {where}, {register}", f"movabs {register}, {where}"])

    def piece_stack(self):
        push = self.on_memory("pushq {m}", "push {q}", "push ${i}", "push %rsp")
        pop = self.on_memory("popq {m}", "pop {q}", "popq -16(%rsp)")
        return self.pick(
            [f"{push}\n{self.some()}{pop}", "push %rsp; pop %rsp", "pushw $7; popw data(%rip)"]
        )

    def piece_frame(self):
        return f"enter $48, $0; push %rbp\n{self.some()}pop %rbp; leave"

    def piece_table(self):
        return f"mov $data+{self.place()}, %ebx; xlat"

    def piece_bit(self):
        size, name = self.pick("qlw"), self.pick(["bt", "bts", "btr", "btc"])
        bit = self.random.randrange(-4000, 4000)
        forms = [f"{name} %{NAMES['rdx'][size]}, {{m}}", f"{name}{size} $13, {{m}}"]
        others = [name for name in WHOLE if name != "rdx"]
        test = self.on_memory(*forms, alignment=2, among=others)
        return f"mov ${bit}, %rdx; {test}; adc %rax, %rdx"

    def piece_string(self):
        name = self.pick(["movs", "stos", "lods", "cmps", "scas"])
        prefix = self.pick(["", "rep", "repne" if name in ("cmps", "scas") else "rep"])
        return f"""
            mov $data+{self.place()}, %esi; mov $data+{self.place()}, %edi
            mov ${self.pick([0, 1, 2, 9, 100])}, %ecx; {self.pick(["std", "cld"])}
            {prefix} {name}{self.pick("qlwb")}; cld"""

    def piece_branch(self):
        end = self.label()
        name = self.pick(["j" + self.pick(CONDITIONS)] * 4 + ["jmp", "bnd jmp"])
        return f"{name} {end}\n{self.some()}{end}:"

    def piece_loop(self):
        top, again, end = self.label(), self.label(), self.label()
        name = self.pick(["loop", "loope", "loopne", "addr32 loop"])
        return f"""
            mov $3, %ecx; {top}: push %rcx\n{self.some()}pop %rcx
            {name} {again}; jmp {end}; {again}: jmp {top}; {end}:
            {self.pick(["jrcxz", "jecxz"])} 1f; not %rax; 1:"""

    def transfer(self, name, target):
        register = self.register()
        prepare, operand = self.memory(8)
        return self.pick(
            [
                f"{name} {target}",
                f"mov ${target}, {register}; {self.pick(['', 'notrack'])} {name} *{register}",
                f"{prepare}; movq ${target}, {operand}; {name} *{operand}",
                f"movq ${target}, -8(%rsp); {name} *-8(%rsp)",
            ]
        )

    def piece_jump(self):
        target = self.label()
        return f"{self.transfer('jmp', target)}; ud2; {target}:"

    def piece_call(self):
        function, end = self.label(), self.label()
        before, leave = self.pick([("", "ret"), ("", "rep ret"), ("push %rax", "ret $8")])
        return f"""
            {before}; {self.transfer("call", function)}; {before}; call {function}; jmp {end}
            {function}: add (%rsp), {self.register()}\n{self.some()}{leave}; {end}:"""

    def piece_segment_base(self):
        name, size = self.pick(WHOLE), self.pick("ql")
        return f"""
            mov $data+{self.random.randrange(0, 2048, 64)}, %{name}
            wr{self.pick("fg")}sbase %{NAMES[name][size]}
            rd{self.pick("fg")}sbase {self.register(self.pick("ql"))}"""

    def piece_x87(self):
        load = self.on_memory("filds {m}", "fildl {m}")
        store = self.on_memory("fistpll {m}", "fstpl {m}", "fstpt {m}")
        return f"{load}; jmp 1f; 1: {self.on_memory('fiaddl {m}')}; {store}"

    def piece_sse(self):
        return self.on_memory(
            *("paddd {m}, {x}", "movaps {x}, {m}", "pshufd ${i}, {m}, {x}", "pshufb {m}, {x}"),
            *("palignr $3, {m}, {x}", "pextrd $1, {x}, {m}", "pinsrq $1, {m}, {x}"),
            *("movhps {m}, {x}", "movq {x}, {m}", "movss {m}, {x}", "movntdq {x}, {m}"),
            alignment=16,
        )

    def piece_avx(self):
        return self.on_memory(
            *("vpaddq {m}, {y}, {z}", "vmovdqu {y}, {m}", "{{vex3}} vpxor {m}, {y}, {z}"),
            *("vpermq ${i}, {m}, {y}", "vpblendvb {y}, {m}, {z}, {y}", "vpbroadcastw {m}, {y}"),
            *("vextracti128 $1, {y}, {m}", "vinserti128 $1, {m}, {y}, {z}", "vmovq {q}, {x}"),
            *("vmaskmovps {m}, {y}, {z}", "vmaskmovpd {z}, {y}, {m}", "vpmaskmovd {x}, {x}, {m}"),
        )

    def piece_gather(self):
        to, mask, index = self.random.sample([n for n in range(16) if n != 4], 3)
        name, index_kind, kind = self.pick(
            [
                ("dd", "y", "y"),
                ("dd", "x", "x"),
                ("dq", "x", "y"),
                ("qd", "y", "x"),
                ("qq", "y", "y"),
            ]
        )
        base = self.register()
        return f"""
            vpmovsxb{name[0]} data+{self.place()}, %ymm{index}; mov $data+2048, {base}
            vmovdqu data+{self.place()}, %ymm{mask}
            vpgather{name} %{kind}mm{mask}, 9({base}, %{index_kind}mm{index}, 4), %{kind}mm{to}"""

    def piece_extended_state(self):
        save, restore = self.pick(
            [("xsave", "xrstor"), ("xsave64", "xrstor64"), ("fxsave", "fxrstor")]
        )
        where = self.pick(["saved(%rip)", "(%rsi)", "saved-7(%rax)"])
        return f"""
            mov $7, %eax; mov $0, %edx; mov $saved, %esi
            {save} {where}; pxor %xmm3, %xmm3; {restore} {where}"""

    def piece_every_register(self):
        names = self.random.sample(WHOLE, len(WHOLE))
        return "; ".join(f"adc %{name}, -{8 + 8 * i}(%rsp)" for i, name in enumerate(names))

    def piece_padding(self):
        """Up to just before a page's end, or more than a block holds."""
        if self.depth > 1 or self.random.random() < 0.6:
            return "nop"
        if self.random.random() < 0.5:
            return f".rept 530; adc {self.register()}, data(%rip); .endr"
        return f"jmp 1f; .balign 4096; .skip {4096 - self.random.randint(1, 20)}, 0x90; 1:"


def program(seed, pieces, is_writable=False):
    writer = Writer(seed)
    body = "\n".join(writer.some(1) for _ in range(2 * pieces))
    data = ", ".join(str(writer.random.getrandbits(64)) for _ in range(DATA_BYTES // 8))
    return f"""
        .data; .balign 4096
        data: .quad {data}
        .skip 2048; stack: .skip 1024; end:
        .balign 64; saved: .skip 4096
        {'.section .code, "awx"' if is_writable else ".text"}
        .globl _start; .type _start, @function
        _start: mov $stack, %esp; mov $data, %eax; wrfsbase %rax; wrgsbase %rax
        {"; ".join(f"vmovdqu data+{32 * i}, %ymm{i}" for i in range(16))}
        {"; ".join(f"mov data+{8 * i}, %{name}" for i, name in enumerate(WHOLE))}; cmp %rax, %rbx
        {body}
        {"; ".join(f"mov %{name}, stack+{8 * i}" for i, name in enumerate([*WHOLE, "rsp"]))}
        {"; ".join(f"vmovdqu %ymm{i}, stack+{128 + 32 * i}" for i in range(16))}
        pushfq; andq ${DEFINED_FLAGS}, (%rsp)
        mov $1, %eax; mov $1, %edi; mov $data, %esi; mov $end-data, %edx; syscall
        mov $60, %eax; mov $0, %edi; syscall
        .size _start, . - _start
    """
