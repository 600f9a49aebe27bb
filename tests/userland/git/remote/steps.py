"""What the tests of pushing share."""

COMMIT = "echo more >> a.txt; git commit -qam More"


async def in_step(repo, do, branch="main"):
    ids = (await do(f"git rev-parse HEAD origin/{branch}; git status --short")).out.split()
    assert ids == [repo.id(branch)] * 2
    repo.check()
