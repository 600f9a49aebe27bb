#### echo
echo -n a; echo -e 'b\tc\x41\0101\c' no; echo -E 'd\n' -n; echo -- -x; echo -ne; echo -nx
#### printf
printf '%s-%03d|' a 1 b; printf -v v '%5s' x; printf -v 'a[2]' %q 'a b'; echo "[$v] ${a[2]}"; printf '%d\n' x; echo $?; printf; echo $?; printf -- '-%s\n' z; x=$(printf %d y); echo $?
#### read splits fields
r() { IFS=$1 read -r a b c <<< "$2"; echo "[$a][$b][$c]"; }; r ' ' '  1  2 3  4  '; r , 1,,3,; r , 1,2,3,,; r , 1,2,3,4; r ', ' ' 1 , 2,, 4 '; r '' ' x '; r , 1; r $'\t' $'1\t\t2'; read <<< '  raw  '; echo "[$REPLY]"; IFS=: read -ra p <<< 'a::b:'; declare -p p
#### read and backslashes
read a b <<< 'x\ y z\\w'; echo "[$a][$b]"; printf 'one\\\ntwo\n' | { read l; echo $l; }; printf 'end' | { read l; echo "$? $l"; }
#### read by count and delimiter
{ read -n 2 a; read -N 3 b; read -d , c; read -r -d '' d; echo "$? [$a][$b][$c][$d]"; } <<< $'héx\nyz,rest'; printf 'a\0b\0' | while IFS= read -r -d '' x; do echo $x; done
#### read with a time limit
{ printf part; sleep 0.4; } | { read -t 0.2 l; echo "$? $l"; }; read -t 0 <<< x; echo $?; read -u 9 l; echo $?; read 1x <<< a; echo $?
#### mapfile
seq 5 > f; mapfile -t a < f; mapfile -s 1 -n 2 b < f; mapfile -t -O 4 -n 1 b < f; readarray -d , -t c < <(printf 'x,y'); mapfile -t -C 'echo cb' -c 2 < f; declare -p a b c MAPFILE
#### getopts
p() { local OPTIND o; while getopts ab:c o; do echo "$o [${OPTARG-}] $OPTIND"; done; shift $((OPTIND - 1)); echo "rest $*"; }; p -ac -b x -by -- -z; p -q -b; p file -a; set -- -x -b; while getopts :b: o; do echo $o $OPTARG; done
#### directories
top=$PWD; mkdir -p a/b; ln -s a/b l; cd l; echo ${PWD#$top} $(basename "$(pwd -P)"); cd ..; echo "[${PWD#$top}]"; cd - | wc -l; cd nope; echo $?; CDPATH=$top/a; cd b > /dev/null; echo ${PWD#$top}; (cd /); echo ${OLDPWD#$top}.
#### the directory stack
HOME=$PWD; mkdir a b; pushd a; pushd ../b; dirs -v; pushd; pushd +2; popd +1; popd; echo ${#DIRSTACK[@]}; popd; echo $?
#### type and command
f() { :; }; type -t f cd if cat nope; type cd if; command -v f cd nope; command -V nope; echo $?; type -P sort; command -p cat < /dev/null; builtin nope; echo $?; enable -n echo; type -t echo; enable echo
#### a new command earlier on PATH is found
mkdir bin; PATH=$PWD/bin:$PATH; echo a | tr a b; x=$(echo a | tr a c); printf '#!/bin/sh\necho mock\n' > bin/tr; chmod +x bin/tr; echo a | tr a b; hash -r; hash; cat < /dev/null; hash
#### running files
echo 'echo "plain $0 $1 [$v]"' > s; ./s; echo $?; chmod +x s; v=hidden; ./s arg; mkdir d; ./d; echo $?; ./nope; echo $?; nope; echo $?; command_not_found_handle() { echo "missing $1"; return 9; }; nope; echo $?
#### set and shopt
set -- a b c; shift 2; echo $@; shift 5; echo $?; set -eu +e -o pipefail x; echo $- $1; set +o | grep pipefail; shopt -p extglob; shopt -s extglob nope; shopt -q extglob; echo $?; shopt -o nounset; set -o nope; echo $?; echo $SHELLOPTS
#### umask and ulimit
umask; umask 027; umask -S; umask g+w,o=r; umask -p; touch f; ls -l f | cut -c1-10; umask 9; echo $?; ulimit -Sn 64; ulimit -n; ulimit -c 0; ulimit -c
#### let
let a=1+2 'b = a * 2'; echo $? $a $b; let 0; echo $?; let a++ a++; echo $a
#### time
TIMEFORMAT='took %0S'; { time true; } 2>&1; { time -p false; } 2>&1 | cut -c1-4; time ! true; echo $?
#### invocation
bash -c 'echo $0 $@ $-' name a b; bash -ec 'false; echo no'; echo $?; echo 'echo $1; read l; echo "$l"
data' | bash -s arg; bash -n -c 'echo no'; bash -n -c 'if'; echo $?; bash nope; echo $?; bash -o pipefail -O extglob -c 'echo @(case).sh'; bash -Z 2>/dev/null; echo $?; sh -c 'echo "a\tb"'
#### builtins as files
env test -f case.sh; echo $?; env [ a = b ]; echo $?; env true; env false; echo $?; [ "$(env pwd)" = "$(pwd -P)" ]; echo $?; env test 1 -eq x; echo $?
#### getopts keeps its place in a word across a call
f() { local OPTIND=1 o; getopts xy o -xy; }; getopts ab o -ab; f; getopts ab o -ab; echo $o $OPTIND; OPTIND=1; getopts ab o -ab; OPTIND=1; getopts ab o -ab; echo $o $((OPTIND))
#### printf -v in a loop
declare -u loud; declare -n link=target; name=plain
for i in 1 2 -3 0x10 'é b' ''; do
  printf -v plain '%s-%3s|%s' $i "$i" x; echo "$plain $_ ${!name}"
  printf -v loud 'a%s' "$i"; printf -v link '%d' 7; printf -v cut 'a\0%s' "$i"; printf -v none ''
  printf -v hex %x "${i%% *}" 2>/dev/null; echo "$? $loud $target $cut ${#none} $hex"
done
