put $'tab\tname' x; put $'nl\nname' x; put 'q"uote' x; put $'\xff\xfe' x; put ./-dash x; put '[a]' x; put a x; put z/y x; put z.txt x; git status -s
git add '[a]'; git add -- -dash; git status -s; save odd; git ls-tree -r HEAD; git show --stat --summary; git -c core.quotepath=false ls-files
put a 2; put '[a]' 2; git checkout -- '[a]'; git status -s; git checkout -q .; git rm '[a]'; git reset -q --hard
git mv $'\xff\xfe' é; git diff --cached --stat --summary -p > ../p; cat ../p; git reset -q --hard; git apply --index ../p; git status -s; git reset -q --hard
put 'my dir/my file' 1 2; save spaces; git mv 'my dir/my file' 'my dir/new name'; git diff --cached > ../p; git reset -q --hard; git apply ../p; git status -s; save applied
git commit -q --allow-empty -m Test -m --; git commit --allow-empty -qm --no; git log -2 --format=%B; git log --grep --all --oneline; git show ''
cd z; put y 2; put ../a 3; git add .; git status -s; git add :/; git checkout HEAD -- ../a; git commit -qm below; git rm -q y; pwd; git add ../../x; cd ..; save gone
git branch a; git checkout a; git checkout main; put a 9; git checkout -- a; git log --oneline -1 a --
for d in 2005-04-07T22:13:13 'Thu, 07 Apr 2005 22:13:13 +0200' 'Thu Apr 7 22:13:13 2005 -0300' '2005.04.07 22:13:13'; do TZ=Asia/Tokyo GIT_AUTHOR_DATE=$d git var GIT_AUTHOR_IDENT; done
put .gitignore ign/ '*.log'; put ign/t x; git add -f ign/t; save ignored; put ign/u x; put ign/t y; git status -s --ignored; git add ign; git stash -aq; ls ign; git stash pop -q; git clean -ndX
put n/e/w x; git status -s n; git status -s n/e; git status -s n/e/w; git status -s '*w'; (cd n; git status -s); save n
ln -s nowhere l; save l; git switch -qc k; ln -sf other l; save k; git switch -q main; ln -sf third l; save m; git merge k; readlink l; git checkout --theirs l; save solved; git show
git switch -q k; rm l; put l file; save t; git switch -q main; ln -sf fourth l; save m; git merge k; git status -s; ls l*; git merge --abort; git status -s
cd .git; git status; git rev-parse --git-dir --is-inside-git-dir; cd ../..; git status; git --git-dir=repo/.git --work-tree=repo status -s; cd repo
put .mailmap '# people' 'Proper Name <proper@example.com> <AUTHOR@example.com>'; git log -1; git log -1 --format='%an %aN %aE %cN' --author=Proper; git shortlog -se HEAD; git blame a
seq 30 > p; put q x; put r x; save p; sed -i 's/^2$/two/; s/^5$/five/; s/^25$/x/' p; rm q; put r y; printf '%s\n' s n y y y q | git add -p >/dev/null; git diff --cached; git status -s
