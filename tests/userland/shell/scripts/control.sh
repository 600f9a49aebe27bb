#### loops and their statuses
for i in; do :; done; echo $?; for i in 1 2 3; do false; done; echo $?; i=0; while ((i++ < 3)); do (exit $i); done; echo $?; until ((i-- == 0)); do echo -n $i; done; set -- a b; for x; do echo $x; done; for ((;;)) { break; }
#### break and continue
for i in 1 2 3 4; do for j in a b c; do [ $j = b ] && continue 2; [ $i = 4 ] && break 2; echo $i$j; done; echo never; done; echo $?
for ((i = 0; i < 6; i++)); do if ((i % 2)); then continue; elif [[ $i == 4 ]]; then eval break; fi; echo $i; done; i=0; while ((++i)); [ $i -gt 3 ] && break; true; do echo -n $i; done; echo
#### return from within loops
f() { for i in 1 2 3; do while :; do case $i in 3) return 7;; esac; break; done; done; echo no; }; f; echo $?; f; echo $?; g() { false; return; }; g; echo $?; h() (return 3); h; echo $?
#### case
for w in a.c x '*' '' B 5 'a b'; do case $w in *.c|*.h) echo source;; \*) echo star;; '') echo empty;; [[:upper:]]) ;; [0-9]) false;; "a b") echo spaced;; (*) echo other;; esac; echo $?; done
case a in a) echo 1;& b) echo 2;;& c) echo 3;; *) echo 4; esac; p='a*'; case abc in "$p") echo no;; $p) echo yes;; esac; shopt -s nocasematch; for w in A A; do case $w in a) echo folded;; esac; [[ $w == a ]] && echo too; done
#### conditional expressions
for k in 1 2; do s='a b' n=010 p='a*'; [[ $s == a* && $s != "$p" && $s == $p ]]; echo $?; [[ n -eq 8 && $n -lt 3*3 && ! ( -z $s || $e ) ]]; echo $?; [[ a < b && 10 < 9 ]]; echo $?; [[ -f case.sh && ! -d case.sh ]]; echo $?; [[ $s == @(x|a?b) ]]; echo $?; [[ $k -gt 1 || $((z++)) ]]; echo $z; done
#### regular expressions
re='^([a-z]+)-([0-9]+)(x)?$'; [[ ab-12 =~ $re ]]; declare -p BASH_REMATCH; [[ a.c =~ "a.c" && ! abc =~ "a.c" && ! abc =~ a\.c ]]; echo $?; [[ 'a b' =~ ^(a|z)\ (b)$ ]]; echo ${BASH_REMATCH[2]}; [[ x =~ y ]]; echo ${#BASH_REMATCH[@]}; bad='('; [[ x =~ $bad ]]; echo $?; [[ '\' =~ ["."] ]]; echo $?; [[ ']' =~ []] && '[a]' =~ \[(.*)\] ]]; echo $?
#### test
t() { test "$@"; echo -n $?; }; t; t ''; t -n; t ! ''; t -z ''; t a = a; t ! a = a; t '(' a ')'; t 1 -lt 2 -a 3 -gt 4 -o x; t ! '(' a != b ')'; t x -eq 1; t a b; t ' 1' -eq 1; t -e case.sh -a -s case.sh; t = = =; t -v HOME; echo
for v in 5 5 '' 07 x '1 2'; do [ $v -lt 6 ]; echo -n $?; [ "$v" -ge 6 ]; echo -n $?; [ "$v" = 5 ]; echo -n $?; [ -z "$v" ]; echo $?; done
#### functions take the place of builtins
for k in 1 2 3; do [ $k -eq 2 ]; echo $?; function [ { return 9; }; done; echo() { builtin echo "<$*>"; }; echo a; x=$(echo b); command echo "$x"; echo c | cat; unset -f echo; echo d
#### deep recursion
down() { if (($1)); then down $(($1 - 1)); else sleep 0.01; echo ${#FUNCNAME[@]}; return 3; fi; }; down 1500; echo $?; fact() { (($1 < 2)) && echo 1 || echo $(($1 * $(fact $(($1 - 1))))); }; fact 60
#### FUNCNEST
FUNCNEST=5; f() { echo -n .; f; }; f; echo same line
echo $?
#### set -e and its exceptions
set -e; false || true; ! true; false && true; if false; then :; fi; while false; do :; done; false | true; f() { false; echo in; }; f && echo ok; x=$(false; echo sub); echo $x; g() { local v=$(false); }; g; { false && true; }; echo before; (false; echo no); echo no
#### set -e in loops and functions
set -e; f() { ((i < 3)); echo $i; }; for i in 1 2 4 2; do f || echo caught; done; for i in 1 2 3; do f; done; echo no
#### set -e and assignments
set -eo pipefail; shopt -s inherit_errexit; trap 'echo exit $?' EXIT; if x=$(false; echo a); then echo $x; fi; false | true || echo piped; y=$(false; echo b); echo no
#### the ERR trap
trap 'echo "err $? line $LINENO: $BASH_COMMAND"' ERR; false; f() { false; true; }; f; g() { return 2; }
g; set -E; f; (exit 4); false || true; [[ a == b ]]; ((0)); false > /dev/null
#### the EXIT trap
(trap 'echo sub' EXIT; exit 2); echo $?; x=$(trap 'echo captured' EXIT); echo $x; f() { local l=seen; trap 'echo "$l $?"; exit 5' EXIT; exit 3; }; f
#### DEBUG and RETURN traps
f() { trap 'echo leaving' RETURN; echo body; }; f; trap - RETURN; trap 'echo "> $BASH_COMMAND"' DEBUG; x=1; for i in a; do [[ $x ]]; done; trap - DEBUG; echo end
#### signals
trap 'echo got $?' USR1; kill -USR1 $$; echo after; trap '' TERM; kill $$; trap -p USR1 TERM; trap - TERM USR1; { (trap 'echo cleanup' EXIT; kill -TERM $BASHPID; echo no); } 2> /dev/null; echo $?; kill -l 15 INT 130
#### a signal interrupts wait
trap 'echo trapped' USR1; sleep 5 & long=$!; (sleep 0.2; kill -USR1 $$) & wait $long; echo $?; kill $long; wait $long; echo $?
#### jobs
(exit 3) & a=$!; { sleep 0.05; exit 4; } & b=$!; wait $b; echo $?; wait $a; echo $?; sleep 5 & sleep 0.1 & wait -n; jobs -r | cut -c5-; kill %1; wait; wait 999999; echo $?
#### pipelines
yes | head -n 2; echo "${PIPESTATUS[@]}"; while :; do echo y; done | head -n 1; v=1; echo 2 | read v; echo $v; shopt -s lastpipe; echo 3 | read v; echo $v; ! false | false; echo $?; { echo e >&2; } |& tr e E; printf 'b\na\n' | sort | head -n 1; nosuch | cat; echo "${PIPESTATUS[@]}"
#### redirections
echo a > f; echo b >> f; cat < f; { echo o; echo e >&2; } > g 2>&1; cat g; ls nope &> h; wc -l < h; exec 3> i 4< f; echo three >&3; read -u 4 l; echo $l; exec 3>&- 4<&-; cat i; echo x >&3; echo $?; set -C; echo no > f; echo yes >| f; cat f; cat < missing; echo $?; > empty; ls empty; v='a b'; echo > $v
#### named and moved descriptors
exec {fd}> f; echo $fd; echo hi >&$fd; exec {fd}>&-; cat f; exec 5<> f; read -r l <&5; echo more >&5; exec 6>&5-; echo no >&5; cat f; f() { echo in; } > g; f; cat g; echo err > /dev/stderr; { echo swapped; } 3>&1 1>&2 2>&3
#### process substitution
diff <(echo a) <(echo b); while read -r l; do echo "<$l>"; done < <(seq 2); echo x > >(tr x y > f); wait $!; cat f; f() { cat "$1"; }; f <(echo arg); echo <(:) <(:); : <(exit 3); wait $!; echo $?
#### coprocesses and named pipes
coproc UP { while read -r l; do echo "${l^^}"; done; }; echo hi >&"${UP[1]}"; read -r r <&"${UP[0]}"; echo $r; exec {UP[1]}>&-; wait; mkfifo p; echo through > p & cat p; wait
#### eval and source
eval 'a=1;' 'echo $a'; eval 'if'; echo $?; echo 'echo "$# $1"; return 4; echo no' > s; set -- x y; . ./s; . ./s z; echo $? $1; . ./missing; echo $?; false; eval ''; echo $?; eval 'b=(1 2)'; echo ${b[1]}
#### exec
(exec echo replaced; echo no); (exec nosuch; echo no); echo $?; trap 'echo no' EXIT; exec sh -c 'exit 6'
#### aliases
shopt -s expand_aliases; alias say='echo said ' w=word loop='for i in 1 2; do' ls='ls -d'
say w; loop say $i; done; ls .; \say 2>/dev/null; alias say; type w; x=$(say in); echo $x; unalias say
say
#### select
select x in a b; do echo "[$x] $REPLY"; [[ $x == b ]] && break; done <<< $'1\n7\n2'; select x in a; do :; done < /dev/null; echo $?
#### tracing
exec 2>&1; f() { local v=$1; }; set -x; a=1 b='x y'; c=(1 2); f "it's"; for i in 1 2; do ((i > 1)); [[ $b == x* && -n $a ]]; done; case $a in *) echo $(echo in);; esac; A=1 true ''; PS4='$LINENO: '; set +x
#### printing functions
f() { local a=(1 2) b; if [[ -n $1 && $2 == x* ]]; then echo "$1" > f 2>&1; elif ((a)); then :; else return; fi; for i in a b; do x | y && z & done; while read l; do :; done < f; case $1 in a|b) c;; *) ;; esac; (sub; shell); { g; }; for ((i=0; i<2; i++)); do ! k; done; cat <<E
doc
E
echo after; }; declare -f f; declare -F; type -t f
#### a syntax error stops the script where it stands
echo first
if true; then echo no; done
echo no
#### continuation lines and comments
ec\
ho a\
b "c\
d" 'e\
f' # comment \
echo g#h $# |
  # between
  cat &&
  echo }
#### an inherited ERR trap leaves pipeline stages to the parent
set -E; trap 'echo "err at level $BASH_SUBSHELL" >&3' ERR; exec 3>&1; grep x /dev/null | wc -l; false | false; x=$(false); { false; } | cat; false & wait
#### what a program's redirections assign is lost with its process
n=0; a=(x); cat <<< $((n++)); cat > f$((n++)) < /dev/null; command cat <<< ${a[n++]}$((a[1] = 2)); echo f* $n ${a[@]}
cat <<END
${z:=1} $((n += 5))
END
cat {fd}<<< a < /dev/null; v=1 cat <<< $((n++)); for i in 1 2 3; do cat <<< $((n++)); done; echo "$z $fd $n"
cat < <(echo ${a[0]}); a[0]=y; f() { cat; }; f <<< $((n++)); read x <<< $((n++)); echo $n $a
#### an error in a program's redirections ends only that command
cat <<< ${q?}; echo $?; cat <<< $((1 / 0)); echo $?; set -u; cat > $nope; echo $?; echo > $nope; echo never
#### redirections do not see the assignments before their command
v=0; f() { cat; echo $v; }; v=1 cat <<< a$v; v=1 f <<< b$(echo $v); v=1 read x <<< c$v; echo $x
v=1 w=2 printenv v w > d$v$w; v=1 cat < <(echo e$v); v=1 > f$v; echo d* f*; cat d0; n=0; n=5 f <<< $((n++)); echo $n
#### a function named after a builtin is called from a running loop
for i in 1 2 3 4; do [ $i = 3 ] && { echo() { printf '<%s>\n' "$*"; }; shift() { :; }; }; echo $i; done
f() { shift; return 3; }; for i in 1 2; do f a; echo $?; done; unset -f echo shift; for i in 1 2; do echo $i; done
read() { x=mine; }; for i in 1 2; do read x <<< $i; echo $x; done
#### functions defined in a subshell or after a job has started stay apart
f() { echo one; }; (f() { echo two; }; g() { :; }; f); f; type -t g
mkfifo gate; { read < gate; f; type -t h; } & f() { echo three; }; h() { :; }; echo > gate; wait; f
x=$(unset -f f; type -t f); f; echo "[$x]"
#### loops in POSIX mode
set -o posix; for i in 1 2 3; do v=$i :; echo $v; w=$i true; echo "[$w]"; done
f() { shift 3; echo "after $?"; }; for i in 1 2; do f a 2> /dev/null; done
for i in 1 2; do : > missing/file; echo never; done
#### echo, read and return in loops
for w in -n -e 'a\tb' '' - '*' 'x  y'; do echo $w; echo "$w" end; echo -n "$w"; echo -n $w $_; echo; done
printf 'a b  c \n\n d\\ e\nlast' > in; while read x y; do echo "[$x][$y]"; done < in; echo "[$x]"
while IFS=' ' read -r _ y z; do echo "[$y][$z]"; done < in; declare -i n; for l in 1+2 3; do read n <<< $l; echo $n; done
f() { false; return; }; g() { return 257; }; for i in 1 2; do f; echo $?; g; echo $? $_; return 2> /dev/null; done
s=1; for i in 1 2 3; do s=$((s + 1)); s+=0; t+=$s$t; done; echo $s $t
#### subshells in a loop leave their parent as it was
mkdir -p d/e; touch d/f; x=1; g() { :; }; set -- a b
for i in 1 2 3; do (cd d; set -e -- c; unset x; unset -f g; ls; false; echo never); echo $? $x $# *; g; done
for i in 1 2; do y=$(cd d/e && cd .. && ls && exit 4); echo $? $y; ls; (exit $i) || echo $?; done
for i in 1 2; do (break; echo in) 2> /dev/null; (cd d; (cd e; pwd -P); pwd -P) | sed 's,.*/,,'; done
(while :; do echo y; done; echo never >&2) | head -n 1; f() { (return 5; echo never); echo $?; }; f; f
#### array literals, joined elements and locals from substitutions in a loop
touch p.1 p.2; for w in 'a b' 'p.*' '' 'q*'; do a=($w "$w" {1,2}); b+=($w); c=(); echo "${#a[@]} ${a[*]}|${a[*]:1:2}|${b[*]}|${c[*]}|$*"; done
IFS=-; set -- x y; for i in 1 2; do (a=(z)); d=("<$*>" "${a[*]}" "$@"); printf '[%s]' "${d[@]}" "${*:2}" "${c[*]}"; done; unset IFS
f() { local a=$(echo $1; false) b=$a c=$(exit 3); echo $? "$a" "$b"; }; a=old; for i in 1 2 3; do f $i; done
for i in 1 2; do [ ! -d p.1 ]; echo $?; [ ! -z "" ]; echo $?; [ ! -a x ]; echo $?; [ ! -o x ]; echo $?; [ ! -e p.$i ]; echo $?; done
for t in 'a\nb\t' 'a\\nb' '\\\n' '\c\n' '\0101\n'; do echo -e "$t"; printf "$t"; printf -v v '%b' "$t"; echo "$v"; done
#### tools in a loop with arguments that change
printf 'a-1 a-1\nb=2\n\nxa-1é\n' > in
for w in a-1 b=2 zz ' ' 1é; do grep -q "$w" in; echo $?; grep -v "$w" in; grep -c "$w" in; sed "s/$w/<&>/" in; sed "s/$w/+/" in; sed "s/$w//g" in; done
for n in 1 2 x; do awk -v n=$n -v OFS=$n '{ t += n; print n, t, $1 }' in; echo 3 4 | awk -v k=$n -F "${n/x/ }" '$k { k++ } END { print k }'; done
for n in 1 4 0; do awk -v n=$n 'BEGIN { t += n; a[n]; print 1 / t, length(a) }'; echo $?; echo x | awk 'BEGIN { print NR }'; awk "BEGIN { exit $n }"; echo $?; done
echo unread | { awk 'BEGIN { print 1 }'; awk '{ print }'; }
for w in 1 3 7; do fold -w $w in; printf abcdef | fold -w $w; nl in; done
#### Functions that only print, in substitutions and pipelines
wrap() { echo "[$1]" $#; }
sum() { local a=$1 b=$2; local s=$((a + b)); printf '%03d %s\n' $s $?; }
upper() { tr a-z A-Z; }
both() { local IFS=-; echo "$*" | upper | cut -c1-4; }
found() { echo "$1" | grep x | wc -l; }
nested() { local a=$(wrap "$(sum 1 $1)"); echo "$a $b"; }
late() { local a=new b=$a; echo $a $b; }
a=outer b=other; set -- p q
for i in 1 2 3; do
  echo "$(wrap "a b" c) $(sum $i 08x 2>/dev/null) $(false; sum $i 4) $(both ab cd) $(nested $i) $(late)"
  wrap $i | upper; echo "${PIPESTATUS[*]} $a $b $s $*"
  x=$(found y); echo "$? $x"; set -o pipefail; x=$(found y); echo "$? $x"; set +o pipefail
done
#### Functions that only print still have a subshell of their own
count() { echo $((n += 1)) ${unset:=default}; }
where() { echo $FUNCNAME $BASH_SUBSHELL; }
shown() { local HOME=/elsewhere; printenv HOME; }
fixed() { local r=2; echo $r; }
first() { local line=$(head -n 1); echo "<$line>"; }
all() { echo $1*; }
down() { echo $1 $([ $1 -gt 0 ] && down $(($1 - 1))); }
plain() { local v=inner; printenv v; }
n=0; readonly r=1; touch f1 f2
for i in 1 2 3; do
  echo "$(count) $n $unset $(where) $(shown) $(fixed 2>/dev/null) $(printf 'x\ny\n' | first) $(all f) $(down 5)"
  echo "$(plain)"; set -a; echo "$(plain)"; set +a
done
#### Substitutions that only test and print
larger() { if [ $1 -gt $2 ]; then echo $1; else echo $2; fi; }
kind() { local name=$1; case $name in *.c) echo -n source; echo ;; *) [[ $name == .* ]] || return 3; echo hidden ;; esac; }
fib() { if (($1 < 2)); then echo $1; return; fi; echo $(($(fib $(($1 - 1))) + $(fib $(($1 - 2))))); }
broken() { echo a; [ x -gt 1 ]; printf -v kept b; echo $? $kept; }
matches() { [[ $1 =~ (b+) ]] && echo ${BASH_REMATCH[1]}; }
leaves() { echo "${missing:?gone}"; echo after; }
touch f; n=0
for i in 1 2 3; do
  echo "$(larger $i 2) $(kind a.c) $(kind .a) $(fib 7) $(broken 2>&1 | wc -l) $(broken) $kept $(matches abbc) $BASH_REMATCH"
  x=$(kind b); echo "$? $x $_"; false | true; x=$(false; echo $? $_; false); echo "$? $x"; x=$(leaves); echo "$? $x"
  echo "$([ -f f ] && echo f* || echo no) $(((n++)); echo $n) $n $(true && return 2>/dev/null; echo $?)"
  echo "$([ -p /dev/stdout ] && echo pipe) $(: && echo $((1 / 0)))"; kind c | cat; echo "${PIPESTATUS[*]}"
done
#### Substitutions that test their own descriptors
input() { if [ -p $1 ]; then echo pipe; elif [ -f $1 ]; then echo file; else echo other; fi; }
: > log
for i in 1 2 3; do
  { echo "$(input /dev/stdin) $(input /dev/stderr) $(echo | input /dev/stdin)"; } < log 2> log
  { echo | input /dev/stdout; } > log; cat log
done
#### Functions that only test and print, under errexit
two() { echo a; false; echo b; }
set -e
for i in 1 2 3; do
  echo "$(two) $(false; echo c)"; two | cat; if two | cat; then :; fi
  shopt -s inherit_errexit; echo "$(two) $(false; echo c)"; shopt -u inherit_errexit
done
#### Elements by a counter
a=(zero '' two three); a[9]=nine; declare -A m=([1]=one [k]=name [1+1]=sum); s=scalar; declare -n r=a
for n in 0 1 2 4 -1 10; do
  ((k = n)); echo "${a[k]} ${a[$k]} ${a[k+1]} ${a[$k - 2]} ${m[k]} ${m[$k]} ${m[$k+1]} ${s[k]} ${r[k]} ${a[n]}"
done 2> /dev/null
set -u; for ((k = 2; k < 6; k++)); do echo ${a[k]}; done; echo unreached
#### let in loops
readonly fixed=1; x=1; touch 'x=x*2'
for i in 1 2 3; do
  let i++; echo "$? $i $_"; let "x = x * 3" y=x-3; echo "$? $x $y $_"; let x=x*2; echo $x
  let z=7 'y = 1 / 0' z=8; echo "$? $z"; let 'x +'; echo $?; let fixed++; echo $?; : 5; let y=_; echo $y
  let x-x || echo zero; [ $i = 3 ] && let() { echo own; }
done
unset -f let; set -e; for i in 2 1 0; do let i; echo $i; done; echo unreached
#### Plain keys of a map
declare -A m=([a.b]=1 [1+1]=2 [x=y]=3); a=(x y z)
for k in a.b 1+1 x=y 2 -1; do [[ -v m[$k] ]]; echo $?; unset "m[$k]"; echo ${#m[@]}; done; [[ -v a[1+1] ]]; echo $?
