"""Every program in pkg's catalogue, from its published tarball."""

import pytest

from userland.pkg.installer import catalogue

RUBY = r"""
    printf '%s\n' 'require "json"; at_exit { puts "bye" }' \
        'File.write("out.json", JSON.dump([ARGV, $stdin.read, Dir["*.rb"], __FILE__ == $0])); exit 3' > a.rb
    echo in | ruby a.rb 'é #{1}'; echo $?; cat out.json; echo
    echo abc | ruby -rminitest/autorun -ne 'puts $_.upcase
        Class.new(Minitest::Test) { def test_it = assert_equal(1, 2) }' | grep -oE 'ABC|1 failures'"""
TYPED = (
    "echo 'export const n: number = 1' > b.ts; echo 'import {n} from \"./b\"; console.log(n + 1)' > a.ts; "
)
USES = {
    "ruby": (
        RUBY,
        'bye\n3\n[["é #{1}"],"in\\n",["a.rb"],true]\nABC\n1 failures\n',
    ),
    "esbuild": (TYPED + "esbuild a.ts --bundle --outfile=out/a.js --log-level=error; js out/a.js", "2\n"),
    "typescript": (
        TYPED
        + "echo 'let s: string = n' >> a.ts; tsc --lib es5 --skipLibCheck a.ts | grep -o TS2322; js a.js",
        "TS2322\n2\n",
    ),
    "prettier": (
        "echo 'let  a={b:1}' > a.js; prettier --write . > /dev/null; cat a.js",
        "let a = { b: 1 };\n",
    ),
}


@pytest.mark.parametrize("name", catalogue())
def test_it_installs_and_runs(box, registry, name):
    for source in catalogue()[name].sources:
        registry.publish_real(source.npm)
    script, expected = USES[name]
    assert box.output(f"pkg install {name}").startswith(f"Installed {name}")
    assert box.output(script) == expected
    box.output(f"pkg remove {name}")
