"""What a clip finds in its world is the same on both engines."""

MODERN = {
    "(({ a, b = 2 }, ...rest) => `${a ** b}:${[...rest, 0]}`)({ a: 3 }, 1)": "9:1,0",
    "(() => { let sum = 0; for (const [, x] of Object.entries({ a: 1, b: 2 })) sum += x; return sum; })()": 3,
    "Object.fromEntries([['a', [[1], [2]].flat()]])": {"a": [1, 2]},
    "[Math.hypot(2, 3, 6), Math.tanh(0), null?.x ?? 1_000]": [7, 0, 1000],
    "new (class { #x = 4; get x() { return this.#x; } })().x": 4,
    "'a-b-c'.replaceAll('-', '')": "abc",
}
SUPPLIED = {
    "[[1, 2, 3].at(-1), [1, 2].at(0.9), [1].at(5), 'abc'.at(-2), new Float64Array([4]).at(-1)]": [3, 1, None, "b", 4],
    "[[1, 2, 3].findLast((x) => x < 3), [1].findLast((x) => x > 3), [1, 1].findLastIndex((x) => x)]": [2, None, 1],
    "((a) => [a.toSorted((x, y) => x - y), a.toReversed(), a])([10, 9, 11])": [[9, 10, 11], [11, 9, 10], [10, 9, 11]],
    "((a) => [a.with(-1, 0), a.with(0.5, 0), a.toSpliced(0, 1, 7, 8), a])([1, 2])": [[1, 0], [0, 2], [7, 8, 2], [1, 2]],
    "(() => { try { [1].with(1, 0); } catch (e) { return e.name; } })()": "RangeError",
    "[Object.hasOwn({ a: 0 }, 'a'), Object.hasOwn({}, 'toString')]": [True, False],
    "Object.groupBy([1, 2, 3], (x) => x % 2)": {"0": [2], "1": [1, 3]},
    "[...Map.groupBy('abc', (_, i) => i > 0)]": [[False, ["a"]], [True, ["b", "c"]]],
    "((a) => { structuredClone(a).b[0] = 9; return a; })({ b: [1] })": {"b": [1]},
    "((a) => { a.me = a; const b = structuredClone(a); return b.me === b && b !== a; })({})": True,
    "((c) => [c[0].get(1).has(2), +c[1], c[2][0]])(structuredClone([new Map([[1, new Set([2])]]), new Date(5), "
    "new Int8Array([6])]))": [True, 5, 6],
    "[console.log('x'), console.warn(1), console.table([])]": [None, None, None],
    "(() => { const keys = []; for (const key in [7]) keys.push(key); return keys; })()": ["0"],
}


def test_the_syntax_and_built_ins_that_real_clips_use_work(evaluate):
    assert evaluate(*MODERN) == MODERN


def test_newer_built_ins_are_supplied_where_the_engine_lacks_them(evaluate):
    assert evaluate(*SUPPLIED) == SUPPLIED


def test_nothing_of_the_host_is_in_reach(evaluate):
    names = ["std", "os", "require", "process", "fetch", "XMLHttpRequest", "setTimeout", "print", "scriptArgs"]

    assert set(evaluate(*(f"typeof {name}" for name in names)).values()) == {"undefined"}
