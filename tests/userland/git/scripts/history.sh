put f 1 2 3 4 5 6 7 8; put d/g g; save 'first commit'; git tag v0.9; put f 1 two 3 4 5 6 7 8; tick; git commit -qam second -m $'A body\n\twith a tab.'
git tag -a v1.0 -m 'Release one'; git switch -qc side; step s1; GIT_AUTHOR_NAME=Other step s2; git switch -q main; step d/m1; tick; git merge -q side
git mv f h; put h 1 two 3 4 5 6 7 eight; save 'rename f'; git tag v1.10; git tag v1.2 HEAD~; step last
git log; git log --oneline --decorate; git log -2 --stat; git log -n 3 -p; git log --oneline --name-status; git log -1 --stat -p; git log --oneline --shortstat
for p in short full fuller raw reference oneline; do git log --pretty=$p -4; done
git log --format='%H %h %T %t %P %p %an %ae %ad %at %ai %aI %as %aD %cn %ce %cd %s|%b|%B|%d|%D%n%%%x41 %f'
git log --pretty=format:%s; git log --pretty=format:'%h %<(8,trunc)%s|%>(12)%an|%+b' --name-only; git log --format= --name-only -2; git log -z --format=%s
for d in iso iso-strict rfc short raw unix local 'format:%Y/%m/%d %H' iso-local; do git log -1 --date="$d" --format='%ad %cd'; done
git log --oneline --color --decorate -3; git log -1 --color; git log --color --format='%C(bold red)%h%Creset %C(auto)%d %Cgreen%s' -3
git log --oneline -- d; git log --oneline h; git log --oneline --follow h; git log --follow --stat --format=%s h; git log --oneline -- f; git log --oneline -- '*1'
git log --oneline --author=Other; git log --oneline --grep=body; git log --oneline -i --grep=FIRST --grep=last; git log --oneline --merges; git log --oneline --no-merges
git log --oneline --first-parent; git log --oneline --reverse -3; git log --oneline --skip 2 -2; git log --oneline --topo-order; git log --oneline -Stwo; git log --oneline -G'^eig'
git log --oneline --since='2023-11-18 12:00' --until='2023-11-22 00:00:00 +0000'; git log --oneline v1.0..side; git log --oneline side...HEAD~3 --left-right; git log --oneline main --not side
git log --graph; git log --graph --oneline --all --decorate; git log --graph --stat -4; git log --graph --format='%h%n%s'; git log --graph --pretty=format:%s -p -4; git log --graph --oneline -- d s1
git log nowhere
git log --frobnicate 2>/dev/null || echo refused
git show; git show v1.0; git show HEAD~2; git show HEAD~2 --stat; git show HEAD:h HEAD:d; git show -s --format=%s HEAD~ HEAD~3; git show --name-only --oneline; git show HEAD~ -- f
git show HEAD:missing
git rev-list HEAD; git rev-list --count HEAD; git rev-list --max-parents=0 HEAD; git rev-list --parents -3 HEAD; git rev-list --left-right --count side...HEAD~3; git rev-list --all -- d
git rev-parse HEAD~2^2 HEAD^^^ 'v1.0^{}' v1.0 'HEAD^{tree}' HEAD:d @ 'main@{1}' ':/second' :h 'HEAD^{/first}' side..main 'HEAD~2^@'
git rev-parse --short HEAD; git rev-parse --short=10 side; git rev-parse --abbrev-ref HEAD; git rev-parse --symbolic-full-name side; git rev-parse --verify -q none
git rev-parse HEAD~99
git rev-parse --git-dir --show-toplevel --is-inside-work-tree; (cd d; git rev-parse --git-dir --show-prefix --show-cdup; git rev-parse HEAD:./g); git -C d ls-tree HEAD
git ls-tree HEAD; git ls-tree -r HEAD; git ls-tree -rt -l HEAD; git ls-tree HEAD d; git ls-tree HEAD d/; git ls-tree -d HEAD; git ls-tree -r --name-only HEAD d/g
git cat-file -t v1.0; git cat-file -p v1.0; git cat-file -s HEAD; git cat-file -p 'HEAD^{tree}'; git cat-file blob HEAD:h; printf 'HEAD\nnone\n' | git cat-file --batch-check
git merge-base side HEAD~3; git merge-base --is-ancestor side main; git merge-base --is-ancestor main side
git shortlog HEAD; git shortlog -sne HEAD; git reflog -4; git reflog show side; git log -g -1
git describe; git describe --tags; git describe --tags --abbrev=0; git describe --long v1.0; git describe --always HEAD~6; git describe --tags --match 'v0*'; git describe --exact-match
git tag; git tag -l 'v1*' --sort=-v:refname; git tag -n; git tag --contains side; git tag --points-at HEAD~; git tag v0.9; git tag -f v0.9; git tag -d v0.9 none; git tag 'bad name'
git show-ref; git show-ref --tags -d; git show-ref --verify -q refs/heads/none; git for-each-ref; git symbolic-ref HEAD; git symbolic-ref --short HEAD
git for-each-ref --sort=-creatordate --format='%(refname:short) %(objectname:short) %(*objectname) %(subject) %(authorname) %(creatordate:iso) %(HEAD)' refs/heads refs/tags/v1.0
git blame h; git blame -s -L2,3 h; git blame -L '/two/,+2' -e HEAD~ -- h; git blame -p h; git blame -n -l d/g; echo new >> d/g; git blame -s d/g; git describe --dirty
echo text | git hash-object --stdin; git hash-object -w d/g; git update-index d/g; c=$(git commit-tree $(git write-tree) -p HEAD -m made); git update-ref refs/heads/made $c; git log --oneline -1 made
git update-ref refs/heads/made HEAD side
git update-ref -d refs/heads/made; git branch
git log --oneline --no-walk side v1.0; git log --oneline --full-history -- s1; git cherry -v v1.0 side; git log --oneline --ancestry-path side~..main
git log --format=%s --simplify-by-decoration --graph; git var GIT_AUTHOR_IDENT; git status -v
put .gitattributes 'last export-ignore' '*.c text -diff eol=lf'; ln -s h link; save 'für später'; git check-attr text diff eol x -- a.c h
git archive --prefix=p/ HEAD | tar tv; git archive -o ../a.tgz HEAD d; tar xzOf ../a.tgz; git archive --format=zip HEAD > ../a.zip; unzip -p ../a.zip h
git format-patch --stdout v1.2 > ../box; git checkout -q v1.2; git am ../box; git log -3 --format='%h %ad %s'; git am ../box >/dev/null
