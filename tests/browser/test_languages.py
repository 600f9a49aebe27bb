"""Depth in awk, jq and bc, in a browser, where Python's own recursion would crash the kernel."""

RUN_ALL = """async (scripts) => {
    const box = await createSandbox();
    const results = [];
    for (const script of scripts) {
        const { stdout, exitCode } = await box.exec(script);
        results.push([stdout, exitCode]);
    }
    await box.dispose();
    return results;
}"""

DESCEND = "def d: if . == 0 then 0, 1 else (. - 1 | d) + 1 end;"
EXPECTED = {
    "awk 'function d(n) { return n ? d(n - 1) + 1 : 0 } BEGIN { print d(20000) }'": ["20000\n", 0],
    "awk 'function f(a) { a[0]; f(a[1]) } BEGIN { f(x) }'": ["", 2],
    "awk \"BEGIN { print $(printf 'x+%.0s' {1..20000}) 1 }\"": ["", 1],
    f"jq -n '{DESCEND} first(20000 | d)'": ["20000\n", 0],
    "jq -n 'def c($n): if $n == 0 then 0 else c($n - 1) end; c(20000)'": ["0\n", 0],
    "jq -n 'def f(g): f(g + 1); f(0)'": ["", 5],
    "jq -n 'reduce range(20000) as $n (0; [{a: .}]) | length'": ["", 5],
    "jq -n 'def f: if . > 0 then [. - 1 | f] end; 20000 | f | length'": ["", 5],
    "jq -n 'reduce range(999) as $n (0; [.]) | tojson | fromjson | flatten[]'": ["0\n", 0],
    "jq -n \"$(printf '.a%.0s' {1..20000})\"": ["", 3],
    "printf '[%.0s' {1..20000} | jq .": ["", 5],
    "echo 'define f(n) { if (n) return f(n - 1) + 1; }; f(20000)' | bc": ["20000\n", 0],
}


def test_depth_works_or_is_refused(host):
    assert dict(zip(EXPECTED, host.evaluate(RUN_ALL, list(EXPECTED)), strict=True)) == EXPECTED
