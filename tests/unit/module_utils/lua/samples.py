"""Random Lua, valid and nearly so."""

NAMES = ["a", "b", "job", "slurm", "spank", "SPANK", "require", "string", "pairs", "pcall", "spank_options"]
NAMES += ["slurm_job_submit", "slurm_spank_init"]
MEMBERS = ["time_limit", "account", "log_info", "format", "get_item", "register_option", "cb", "NO_VAL", "jobs"]
ATOMS = ["nil", "true", "false", "1", "0x1F", "3.5e-2", ".5", '"a%s"', "'b\\n\\065'", "[==[x]]\n]==]", '"a\\\nb"', "{}"]
OPERATORS = ["+", "-", "*", "/", "%", "^", "..", "==", "~=", "<", ">=", "and", "or"]
ODDITIES = r"""goto ::a:: ::b:: break ; ;; ... // & | ~ << != <const> <close> <x> 0x 1e 3x 0x1p4 0x.8 1..2 1.e1
    "\q" "\x41" "\z "\u{41}" "\u{110000}" "\256" "\" ' [[ ]] [[[[]] [= --[[ --[=[ -- ( ) { } [ ] , = : . #
    end do then else until return local function not é $ \ """.split()  # noqa: SIM905
ODDITIES += ["\n", "\r", "\n(", "goto a", "goto b", "local a <const> = 1", "a = 1", '"a\\z\n b"']


def expression(rng, depth):
    if depth <= 0:
        return [rng.choice(ATOMS + NAMES)]
    one, other = expression(rng, depth - 1), expression(rng, depth - 2)
    return rng.choice(
        [
            [*one, rng.choice(OPERATORS), *other],
            [rng.choice(["not", "-", "#"]), *one],
            ["(", *one, ")"],
            ["{", rng.choice(MEMBERS), "=", *one, ";", "[", *other, "]", "=", "1", ",", *other, "}"],
            ["function", "(", "job", ",", "...", ")", *block(rng, depth - 2), "end"],
            [rng.choice(NAMES), ".", rng.choice(MEMBERS)],
            call(rng, depth - 1),
        ]
    )


def call(rng, depth):
    member = rng.choice([[], [".", rng.choice(MEMBERS)], [":", rng.choice(MEMBERS)]])
    arguments = [["(", ")"], ['"x"'], ["(", *expression(rng, depth - 1), ",", *expression(rng, depth - 1), ")"]]
    return [rng.choice(NAMES), *member, *rng.choice(arguments)]


def statement(rng, depth):
    name, value, body = rng.choice(NAMES), expression(rng, min(depth, 2)), block(rng, depth - 1)
    return rng.choice(
        [
            ["local", name, "=", *value],
            [name, ",", "job", ".", rng.choice(MEMBERS), "=", *value, ",", "1"],
            call(rng, depth),
            ["if", *value, "then", *body, "elseif", name, "then", "else", "end"],
            ["while", *value, "do", *body, "end"],
            ["repeat", "if", name, "then", "break", "end", *body, "until", *value],
            ["for", "a", "=", "1", ",", *value, "do", *body, "end"],
            ["for", "a", ",", "b", "in", *value, "do", *body, "end"],
            [*rng.choice([["local"], []]), "function", name, "(", rng.choice(["job", "spank"]), ")", *body, "end"],
        ]
    )


def block(rng, depth):
    words = [word for _ in range(rng.randint(0, 2) if depth > 0 else 0) for word in statement(rng, depth)]
    return words + (["return", *expression(rng, 1)] if rng.random() < 0.2 else [])


def valid_script(rng):
    return " ".join(statement(rng, 3) + block(rng, 2))


def odd_script(rng):
    words = statement(rng, 2) + block(rng, 1)
    for _ in range(rng.randint(0, 2)):
        at = rng.randrange(len(words) + 1)
        words[at : at + rng.randint(0, 1)] = rng.choice([[], [rng.choice(ODDITIES)], [rng.choice(ODDITIES)]])
    return " ".join(words)


def jumpy_script(rng):
    """Labels, jumps and locals, whose rules go beyond the grammar."""
    parts = ["goto a", "goto b", "::a::", "::b::", "local x", "local x <const> = 1", "x = 2", ";", "break", "f(...)"]
    wrappers = ["do {} end", "while x do {} end", "repeat {} until x", "function f() {} end"]
    text = ""
    for _ in range(rng.randint(1, 3)):
        around = [rng.choice(parts) for _ in range(rng.randint(0, 3))]
        around.insert(rng.randint(0, len(around)), text and rng.choice(wrappers).format(text))
        text = " ".join(around)
    return text
