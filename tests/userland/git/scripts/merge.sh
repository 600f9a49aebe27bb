seq 1 20 > f; seq 30 50 > moved; put gone x; put dir/a a; put dir/b b; printf 'a\0' > bin; save base; git tag base
git switch -qc ff; step new; git switch -q main; git merge ff; git merge ff; git reset -q --hard base; tick; git merge --no-ff ff; git log -1; git reset -q --hard base
git switch -qc side; sed -i 's/^2$/two/' f; git mv moved renamed; save side; git switch -q main; sed -i 's/^19$/nineteen/' f; sed -i 's/^40$/forty/' moved; save main
git merge --ff-only side
put f dirty; git merge side
git add f; git merge side
git reset -q --hard; put gone local; git merge side -m 'Join'; state; git show; git reflog -2; git reset -q --hard HEAD~
git merge --squash side; git status -s; git commit -q; git log -1; git reset -q --hard HEAD~; git merge --no-commit side; git status; git commit --no-edit; git reset -q --hard HEAD~
git switch -qc clash base; sed -i 's/^19$/XIX/; s/^5$/V/' f; put gone edited; put both theirs; printf 'b\0' > bin; save clash; git switch -q main; git rm -q gone; put both ours; printf 'c\0' > bin; save ours
git merge clash
git status; state; git status --porcelain=v2; cat f both; git diff; git diff --name-only --diff-filter=U; git diff --cached; git diff --numstat; git ls-files -u; cat .git/MERGE_MSG; git show :2:both
git commit -m early
git merge clash; git switch side; git stash
put dir/a local; git merge --abort; state; git checkout -q .; git merge -X theirs clash; cat f both | tail -4; git merge --abort
git -c merge.conflictStyle=diff3 merge clash; tail -9 f; git checkout --ours both bin; git checkout --theirs f; git rm -q gone; echo resolved >> f; git add .; git status; tick; git merge --continue; git show; git log -1 --cc --stat
git switch -qc r1 base; git mv moved one; git mv dir folder; git rm -q f; put gone/x x 2>/dev/null || { git rm -q gone; put gone/x x; }; save r1
git switch -qc r2 base; git mv moved two; put dir/c c; git mv f g; put gone changed; save r2; git merge r1
state; git merge --abort; ls; git merge -s ours r1; git show --stat
git switch -q --orphan lone; step alone; git merge main
git merge --allow-unrelated-histories base; git merge nowhere; git merge --abort
git switch -qc x base; step x; git switch -qc y base; step y; tick; git merge -q x; git switch -q x; git merge -q y~; put x 2; save x2; git switch -q y; put y 2; save y2; git merge-base -a x y; git merge x; git log --graph --oneline --all
