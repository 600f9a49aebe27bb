git status; git status -sb; git commit -m nothing; git log; git rev-parse HEAD; git branch; git diff --cached
put a one; put d/b two; put d/e/c three; put 'two words' x; put é x; put run.sh '#!/bin/sh'; chmod +x run.sh; ln -s a link
put .gitignore '*.o' 'build/' '!keep.o'; put x.o x; put keep.o x; put build/out x; put only/y.o y; mkdir empty
git status; git status -s; git status -s -uall; git status -s --ignored; git status --ignored -uall -s; git status -uno
git add nothing
git add x.o
git add build/out a
git add -n .; git add -v d; git status; git status --porcelain=v2 -b
git rm --cached a; git add .; git commit -m First
git add -f x.o; git status -s; git reset; git reset -q; git ls-files; git ls-files -s; git ls-files -z
put a changed; rm d/b; put d/new n; chmod -x run.sh; rm link; put link file
git status; git status -z; git status --porcelain=v2; (cd d; git status; git status -s; git status --porcelain; git status -s .)
git ls-files -m; git ls-files -d; git ls-files -o; git ls-files -o --exclude-standard; git ls-files -oi --exclude-standard
git ls-files -o --directory; git ls-files -o --directory --exclude-standard; git ls-files -t -cdm; (cd d; git ls-files; git ls-files --full-name ..)
git ls-files --error-unmatch missing
git add -u; git status -s; git add -N d/new; git status; git diff; git diff --cached --stat; git commit -m second
git add ':!d' '*.sh'; git add -A; git commit -am third; git status
git mv a b; git mv d dd; git status; git status -s; git status --porcelain=v2; git status --porcelain -z
git mv missing x
git mv b link
git mv -f b link; git mv link dd; git mv -n dd/link top; git commit -m moved
git rm dd
put dd/new edited; git rm dd/new
git add dd/new; git rm dd/new
git rm -rf dd; ls; git commit -q -m removed; git rm missing; git rm --ignore-unmatch missing
put p 1; put q 1; save pq; put p 2; put q 2; git add q; git commit -m only p; state
put p 3; git commit -i p -m both; git commit -m none; git commit --allow-empty -m empty; git commit -m x missing
git commit --amend -m amended --allow-empty; git commit --amend --no-edit --allow-empty --reset-author
git commit --allow-empty -m one -m two -s --author='Some One <s@example.com>' --date='2020-02-03T04:05:06+01:00'; git cat-file -p HEAD
printf '\n\nsubject  \n\n\n# kept\nbody\n\n' | git commit --allow-empty -F -; git cat-file commit HEAD
git commit --allow-empty -m ''
GIT_EDITOR='sed -i 1s/^/edited/' git commit --allow-empty; git commit --allow-empty -C HEAD~2; git commit --allow-empty --fixup HEAD
git add --chmod=+x p; git status -s; git checkout -- p; ls -l p | cut -c1-10; git reset --hard; git reflog
rm p; put p/inner x; git status -s; git add p; git status -s; save dir; rm -r p; put p file; git status -s; git add -A; state
git check-ignore -v x.o keep.o build/out q; git check-ignore q; git check-ignore build only/y.o
put junk j; put tmp/a j; put tmp/b.o j; git clean
git clean -n; git clean -nd; git clean -ndx; git clean -ndX; git clean -nX; git clean -nx; git clean -n tmp; git clean -nd -e junk
git clean -fd; ls -A . tmp; git clean -fdxq; ls -A
git update-index --assume-unchanged q; put q hidden; git status -s; git ls-files -v; git update-index --no-assume-unchanged q; git status -s
git init -q sub; (cd sub; step f); git status -s; git add sub; git ls-files -s sub; git commit -m sub; (cd sub; step g); git status -s; git diff; git status
