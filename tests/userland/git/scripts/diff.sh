seq 1 40 > n; put code.py 'def a():' '    x = 1' '    return x' '' 'def c():' '    y = 2' '    z = 3' '    w = 4' '    v = 5' '    return y'
printf 'no newline' > tail; printf 'a\0b' > bin; put 'sp ace' x; put ü x; seq 100 130 > old/name 2>/dev/null || put old/name $(seq 100 130); : > empty; put ws 'a b' 'c'; save base
sed -i 's/^5$/five/; /^20$/d; s/^38$/38\nextra/' n; sed -i 's/^def c/def b():\n    x = 1\n    return x\n\ndef c/; s/v = 5/v = 6/' code.py
printf 'no newline!' > tail; printf 'a\0c\0' > bin; put 'sp ace' y; put ü y; rm empty; chmod +x ws; put ws 'a  b ' 'c' ''
git diff; git diff --stat; git diff --numstat; git diff --shortstat; git diff --name-only; git diff --name-status; git diff --raw; git diff --summary
git diff -U0 n; git diff -U1 -- n code.py; git diff -R n; git diff -w ws; git diff -b ws; git diff -W code.py; git diff --no-prefix tail
git diff --check
git diff --quiet
git diff --exit-code -- old
git diff --color n; git diff --color --stat; git diff --word-diff n code.py; git diff --binary bin; git diff -z --name-status
mkdir new; git mv old/name new/name; echo more >> new/name; git add -A; git diff; git diff --cached -- old new; git diff --staged --stat --summary
git diff --cached --no-renames --name-status; git diff --cached --diff-filter=DR --name-status; git diff --cached -M99% --numstat; git diff HEAD --stat -p n
save change; git diff HEAD~ HEAD --stat=50; git diff HEAD~..HEAD --raw; git diff HEAD~...HEAD --name-only; git diff HEAD~:n HEAD:n; git diff HEAD^! --shortstat
git diff missing
(cd new; git diff HEAD~ --relative --stat; git diff HEAD~ --stat .)
seq 1 500 > a-very-long-directory-name-for-the-histogram-and-then-some-more-until-it-is-cut.txt; put n 1; rm tail; ln -s n tail; git add -A; git diff --cached --stat; git diff --cached tail
git diff --no-index ws code.py
git diff --no-index /dev/null ws; git diff --no-index --stat ws n; git diff --no-index ws ws
git diff-tree -r HEAD; git diff-tree --no-commit-id --name-only -r HEAD; git diff-tree HEAD~ HEAD; git diff-index --cached HEAD; git diff-index --quiet HEAD --
git reset -q --hard; git diff --binary HEAD~ HEAD > ../p; git checkout -q HEAD~; git apply --numstat ../p; git apply --check ../p; git apply ../p; git status -s
git apply ../p
git apply -R ../p; git status -s; git apply --index ../p; git diff --cached main; git reset -q --hard; git apply --cached ../p; git status -s
git reset -q --hard; sed -i 's/^5$/cinq/' n; save other; git apply --3way ../p
git status -s; cat n | head -12; git reset -q --hard main
printf -- '--- a/../out\n+++ b/../out\n@@ -0,0 +1 @@\n+x\n' | git apply
echo nonsense | git apply
git format-patch -1 --stdout --no-signature; git format-patch -o ../out HEAD~
git grep -n five; git grep -c 1; git grep -l x; git grep -L x; git grep -i -e FIVE -e Extra; git grep -C1 -n 'def [ab]'; git grep -E '^1[12]$' HEAD~ -- n
git grep absent
git grep a -- bin; git grep -w -o -h x; (cd new; git grep 105; git grep --full-name 105); git grep --cached -F 'a()'; git grep --color=always -n five
put .gitattributes '*.txt text' '*.bat eol=crlf' 'n -diff'; printf 'a\r\nb\r\n' > f.txt; printf 'x\r\n' > g.bat; printf 'k\r\n' > raw; save eol; git ls-files -s
rm f.txt g.bat; git checkout .; cat f.txt g.bat; git status -s; echo 1 >> n; git diff
git config core.autocrlf true; printf 'p\r\n' > auto; printf 'k\r\nl\r\n' > raw; save auto; git ls-files -s; rm auto ws; git checkout .; cat auto ws; git status -s
git config core.autocrlf false; put t 1 2 3 4 5 6 7 8 9 10 11 12; save t; printf -- '--- a/t\n+++ b/t\n@@ -1,9 +1,1 @@\n 1\n-2\n+two\n 3\n' | git apply --recount; head -3 t
printf -- '--- a/t\n+++ b/t\n@@ -2,3 +2,3 @@\n x\n-y\n+z\n w\n@@ -9,3 +9,3 @@\n 9\n-10\n+ten\n 11\n' | git apply --reject
tail -3 t; cat t.rej; GIT_EDITOR='grep ^+t "$1"; sed -i 1s,^,verbose,' git commit -qav; git log -1 --format=%B
