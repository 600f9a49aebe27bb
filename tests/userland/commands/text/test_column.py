import pytest


@pytest.mark.parametrize(
    "line",
    [
        "column",
        "column -c 40",
        "column -x -c 60",
        "column -t",
        "column -t -s,",
        "column -t -s ', ' -o ' | '",
        "column -t -R 2",
        "column -t -N A,B,C -H B",
        "column -t -l2",
        "column -t -O 2,1",
        "column -J -N a,b,c",
        "column -t -L",
    ],
)
async def test_layouts(agrees, line):
    await agrees(line, "name size,x\n\n日本 1,,200 more\n  short\nlongest-name\t33\n")
