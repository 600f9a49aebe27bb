step a; step b; git branch topic; git branch old HEAD~; git branch; git branch -v; git branch --show-current; git branch --list 't*'
git branch topic
git branch 'bad..name'; git branch topic/sub; git branch x nowhere
git switch topic; step c; put a local; git switch main; git switch -; git checkout main; git checkout -b fresh; git checkout -B fresh old; git status -s
git checkout -q topic; put c edited; git switch main
git checkout -f main; put c untracked; git checkout topic
rm c; git checkout topic; git checkout HEAD~; git status; git branch; step d; git status; git checkout main; git switch --detach topic; git switch -q main
git switch HEAD~; git switch nowhere; git checkout nowhere
git branch --merged; git branch --no-merged; git branch --contains topic; git branch -d topic
git branch -d old main; git branch -m topic feature/x; git branch -c feature/x copy; git branch -D copy; git branch -M main trunk; git branch -m main; git reflog feature/x
git branch --format='%(refname:short) %(objectname:short)' --sort=-committerdate; git reflog --format=%gs
put a 1; put b 1; git add b; git restore a; git restore --staged b; git status -s; git restore .; git restore --source=feature/x c; git status -s; rm c
git checkout feature/x -- c; git status -s; git restore -SW c; ls; git restore missing; git checkout HEAD~ a; git checkout -- missing
step e; put a dirty; git reset --soft HEAD~; state; git reset; state; git reset --hard ORIG_HEAD; git add -A; git reset HEAD~ -- e; state; git reset --hard HEAD~; ls
put a kept; git reset --keep feature/x; state; put c mine; git reset --keep HEAD~
git reset -q --hard; git reset nowhere; git reset --hard -- a
git remote add origin https://example.com/r.git; git remote; git remote -v; git remote add origin x; git remote get-url origin; git remote set-url origin https://example.com/s.git
git update-ref refs/remotes/origin/main HEAD~; git update-ref refs/remotes/origin/dev HEAD; git remote set-head origin main; git branch -a; git branch -r
git branch -u origin/main; git status; git status -sb; git branch -vv; git switch dev; git rev-parse --abbrev-ref '@{u}'; git reset -q --hard HEAD~; git status; step z; git status; git switch main
git checkout -b t origin/dev; git branch --unset-upstream; git log --oneline --decorate --all; git remote rename origin up; git branch -avv; cat .git/config; git remote remove up; git branch -a; cat .git/config
git checkout --orphan lone; git status -s; git commit -qm lone; git log --oneline; git switch --orphan none; ls; git switch -q main
git config user.name 'My Name'; git config user.name; git config --get missing.key; git config a.B.c ' x#y"z'; git config --add m.v 1; git config --add m.v 2; git config --get-all m.v; git config m.v 3
git config --unset m.v; git config --unset-all m.v; git config --global g.n 2k; git config --int g.n; git config --get-regexp '^user'; git config --local -l; git -c x.y=z config x.y; git config nokey
printf '# note\n[odd] ; why\nflag\n\tlong = one \\\n two\n' >> .git/config; git config --bool odd.flag; git config odd.long; git config odd.new v; git config --remove-section user; cat .git/config
git config alias.lg 'log --oneline -1'; git lg; git config alias.hi '!echo hi $GIT_PREFIX'; mkdir -p s; git -C s hi there; git nonsense
put .git/hooks/pre-commit '#!/bin/sh' 'git diff --cached --name-only > ../seen; test ! -e stop'; put .git/hooks/commit-msg '#!/bin/sh' 'echo Hooked >> "$1"'; chmod +x .git/hooks/{pre-commit,commit-msg}
put a hooked; git commit -am hooks; cat ../seen; git log -1 --format=%B; put stop x; put a again; git commit -am refused
git status -s; git commit -anm forced
