seq 1 20 > f; save base; git tag base; git switch -qc topic; step a; sed -i 's/^3$/three/' f; save three; step b; git tag topic0; git switch -q main; step m
tick; git cherry-pick topic; git cherry-pick -x topic~2; git log -2; git revert --no-edit HEAD; git log -1; git revert -n HEAD~2; git status; git revert --abort; git cherry-pick topic
git status; git cherry-pick --skip; git reset -q --hard HEAD~3; sed -i 's/^3$/III/' f; save roman; git tag main0; git cherry-pick base..topic
git status; head -8 f; git cherry-pick --abort; state; git cherry-pick base..topic
put f resolved; git add f; tick; git cherry-pick --continue; git log --format='%h %an %ad %s' -4; git status; git reset -q --hard main0; git cherry-pick -n topic~2 topic; state; git reset -q --hard
git switch -q topic; put a dirty; git rebase main
git rebase --autostash main~; git status -s; git checkout -q .; git log --oneline; git rebase main~; git rebase main
git status; git branch; head -8 f; git rebase --continue
git rebase --abort; state; git rebase main; put f both; git add f; git status; tick; git rebase --continue; git log --format='%h %ad %cd %s'; git reflog -8
git reset -q --hard topic0; git rebase main; git rebase --skip; git log --oneline; git reset -q --hard topic0; git rebase -X theirs main; git rebase --onto base HEAD~ topic; git log --oneline
git switch -q main; git cherry-pick topic0~2; git switch -qC topic topic0~2; step c; git rebase main; git log --oneline; git switch -qC behind base; git rebase main; git status; git rebase --abort
step p; step q; put p fixed; git commit -qa --fixup HEAD~; step r; GIT_SEQUENCE_EDITOR=true git rebase -i --autosquash main; git log --oneline --stat -3
GIT_SEQUENCE_EDITOR="sed -i '1s/pick/edit/; 3s/pick/squash/'" git rebase -i main; put p amended; git commit -qa --amend -m P; git rebase --continue; git log -2; git rebase -x 'echo ran' main
git stash; git stash list; git stash pop; put p 1; put q 2; git add q; put new n; git add new; put loose l; git stash; state; git stash list; git stash show; git stash show -p; git log --graph --oneline -3 stash
git stash apply; git reset -q --hard; git stash pop --index; git stash push -u -m named; ls; git stash list; git stash pop -q; git status -s
git stash push -k; git status -s; git reset -q --hard; put p 5; put q 5; git stash push p; git status -s; git stash list; git stash drop 'stash@{1}'; git stash list; put p 6; git stash pop
git commit -qam six; git stash pop
git status -s; cat p; git reset -q --hard; git stash branch from-stash; git stash list; git stash -q; git stash clear; git stash drop
git rm -q --cached p; put p precious; git stash; git stash pop -q; cat p; git reset -q --hard; rm q; git stash -q; git stash pop; git add -A; put p later; git stash -S; git status -s
git reset -q --hard; GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -i --root; git log --oneline; git cherry main topic0
