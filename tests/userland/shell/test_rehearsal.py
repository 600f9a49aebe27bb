"""The rehearsal covers what ordinary loops need."""

from userland.shell import templates
from userland.shell.hot.rehearsal import rehearse


async def test_a_hot_loop_parses_no_template_after_it(sh):
    templates._template.cache_clear()
    rehearse()
    parsed = templates._template.cache_info().misses
    script = (
        'for ((i = 0; i < 500; i++)); do t=$((t + i % 7)); [ $t -gt 9 ] && last="$i:$t"; done; echo $last'
    )
    assert (await sh(script)).out == "499:1494\n"
    assert templates._template.cache_info().misses == parsed
