#### defaults and alternatives
e=; s=set; printf '<%s>' ${u-a b} "${u:-a b}" ${e-x} ${e:-'q r'} "${s:+"$s z"}" ${u+no} "${e+yes}" ${u:=new} $u; echo
#### defaults holding lists
set -- 'a b' c; printf '<%s>' ${u:-"$@"} "${u:-$@}" "${u:-x"$@"y}" ${1+"$@"} "${u:-$*}"; echo
#### a required parameter ends the script
f() { : "${1:?needs a name}"; }; (f); echo $?; f; echo not reached
#### trimming
p=/a/b.c/d.tar.gz; echo ${p#*/} ${p##*/} ${p%.*} ${p%%.*} ${p#/a} ${p%gz} ${p#*[.]} ${p%%[bd]*} ${p#?} ${p%"*"} "${p##*}" "${p%*}"
q='*'; echo ${p##$q/} ${p##"$q"/} ${p%/*/*}
#### trimming with extglob
shopt -s extglob
s='   a  b   '; t=${s##+( )}; echo "[${t%%*( )}]" "[${s//+( )/_}]" "${s//!( )/x}"; n=000120; echo ${n##*(0)} ${n#@(0|00)} ${n%%?(2)0}
#### replacement
s=banana; echo ${s/a/o} ${s//a/o} ${s/#b/B} ${s/%a/A} ${s//[an]} ${s//a/[&]} ${s//a/\&} "${s//a/"&"}" ${s/#/>} ${s/%/<} ${s/n*/} ${s//?/.}
p=a/b/c; r='x\y'; echo ${p//\//_} ${p////-} "${p/b/$r}" "${p/b/"$r"}" "${p/b/'q'}" ${p//""/x}
#### replacement of newlines and quotes
s=$'a\nb"c\'d\\e'; echo "${s//$'\n'/\\n}" "${s//\"/\\\"}" "${s//\'/\'\\\'\'}" "${s//\\/\\\\}"
#### case changes
s='émile zola'; echo "${s^}" "${s^^}" "${s^^[aeiou]}" "${s@U}" "${s@u}"; S=ABC; echo ${S,} ${S,,} ${S~~} ${S@L}
#### substrings
s=abcdefgh i=2; echo ${s:2} ${s:i:3} ${s: -3} ${s:(-3):2} ${s:1:-2} ${s:i+1:i*2} "[${s:20}]" "[${s: -20}]" ${s::2} ${s:i>1?1:0:2}
#### slices of lists
set -- a b c d; a=([2]=x [5]=y [9]=z); echo "${@:2}" "${@:2:2}" "${@: -1}" "${*:3}" "${a[@]:3}" "${a[@]:0:2}" "${a[@]: -1}" "${#@}" "${!#}"
#### indirection
v=w w=value; a=(x y); r='a[1]' all='a[@]'; echo ${!v} ${!r} "${!all}" ${!v^^} ${!v:1:2}; pre_a=1 pre_b=2; echo ${!pre_*} "${!pre_@}"; n=2; set -- p q; echo ${!n}
#### transformations
s="it's"; a=(1 'b c'); declare -A m=([k]='v w'); declare -ir n=3; t='a\tb'
echo "${s@Q}" "${a[@]@Q}" "${t@E}" "${n@a}" "${n@A}" "${a[@]@A}" "${m[@]@K}" "${m[@]@k}" "${s@A}" "[${u@Q}]"
#### splitting with IFS
show() { printf '<%s>' "$@"; echo; }
IFS=:; v=':a::b:'; show $v; show x${v}y; IFS=': '; v=' a : b  c:: d '; show $v; IFS=; show $v; unset IFS; show $v
#### star and at
show() { printf '<%s>' "$@"; echo " $#"; }
set -- 'a b' '' c; show $*; show "$*"; show "x$@y"; IFS=-; show "$*" $@; x=$*; y=$@; show "$x" "$y"; set --; show "$@"; show "$@" ""; show "$e$@"; show ""$@
#### numbers split when IFS holds digits
for k in 1 2; do IFS=1; n=$((210 + k * 0)); echo $n $((313)); a=(); a+=($((515))); echo ${#a[@]}; [ $n -eq 210 ]; echo $?; done
#### braces
echo {a,b}{1..2} {3..1} {01..10..3} {a..e..2} x{,y} {a,{b,c}}d {a} {} "{a,b}" \{a,b} {-2..2} {a,b}$((1+1)) ${HOME:+{x,y}} {1..a} {X..b}
#### tildes
HOME=/h; x=~/a:~/b; echo ~ ~/c "~" \~ ~"/q" $x a=~/d a~ ~nosuchuser ${u:-~}; OLDPWD=/o; echo ~-
#### command substitution
x=$(printf 'a\n\n\n'); echo "[$x]" "$(echo "in \"quotes\" $(echo nested)")" `echo \`echo back\`` $(case x in x) echo ok;; esac) $( # comment )
echo last ); echo hi > f; echo "$(<f)" $(exit 3) $?; y=$(exit 4); echo $?
#### substitutions leak nothing
for k in 1 2; do i=0 j='i++'; a=$(echo $((i++)) ${z:=1} $((j)) ${arr[i=5]}); b=$(printf -v leak x); c=$(cd /; umask 077; f() { :; }; set -f); echo $((i += 1)) | cat; echo "$a $i [$z] [$leak] $- $(umask)"; done; type f
#### a failed expansion only fails the substitution
set -u; x=$(echo $nope); echo "status $?"; echo $nope | cat; echo "${PIPESTATUS[@]}"
#### ANSI-C quoting
printf '%s\n' $'a\tb\x41\101\u00e9\cA\'' $"plain" $'\xc3\xa9' | od -An -c; x=$'\xc3\xa9'; echo ${#x}
#### lengths in characters and bytes
s=añb; echo ${#s} ${s:1:1}; LC_ALL=C; echo ${#s}; printf '%02x ' "'${s:1:1}" "'${s:2:1}"; echo
#### here-documents
v=1; cat <<A; cat <<'B'; cat <<-C
$v \$v \\ \x "q" 'r' $(echo s) `echo t` $((v+1)) a\
b
A
$v \$v
B
		tabbed $v
	C
x=$(cat <<E
inner ) '
E
); echo "$x"; cat <<< "$v  two"; cat <<E | tr a-z A-Z
piped
E
#### globs
mkdir -p d/e; touch a.c b.c .h.c 'x y.c' d/e/f.c D.h; echo *.c .*.c ?.[ch] [!a].c [[:upper:]]* */ d/*/* no* "*".c \*.c d//*; v='*.h'; echo $v "$v"; set -f; echo *.c
#### glob options
mkdir -p d/e; touch a.c .h.c d/b.c d/e/c.c B.C; shopt -s globstar; echo **/*.c d/** **/; shopt -s dotglob nocaseglob; echo *.c; shopt -s nullglob; echo no* end; shopt -s failglob; echo no*
echo next $?
#### extended globs
shopt -s extglob
touch a.c b.h ab.c c.txt; echo !(*.c|case.sh) @(a|b).* +([ab]).c ?(a)b.* *(x)c.txt; GLOBIGNORE='*.c:case*'; echo *
#### a bad substitution abandons only its line
echo ${a b}; echo same line
echo next line; { echo ${x!}; } 2>/dev/null
echo $?
#### arithmetic operators
echo $((7/2)) $((-7/2)) $((-7%3)) $((2**10)) $((-2**2)) $((1<<63)) $((~5)) $((!0)) $((5&3|8^1)) $((1<2==1)) $((0?1:2?3:4)) $((1,2)) $((010+0x1f+2#101+64#_)) $((- -1)) $((1--1)) $[1+2]
#### arithmetic wraps at 64 bits
m=9223372036854775807; for k in 1 2; do echo $((m+1)) $((m*m)) $((-m-2)) $((2**64)) $((3**50)) $(((m+1)/-1)) $((m+m>0)) $((99999999999999999999)); done
#### arithmetic assignment
for k in 1 2; do i=5; echo $((i++)) $((++i)) $((i--)) $((i+=i*=2)) $((i<<=1)) $((0&&i++)) $((1||i++)) $i; a=(1 2); ((a[i=1]++, a[2]=7)); echo "${a[@]}"; done
#### arithmetic with pasted text
for k in 1 2; do e='1+2' op='*' n=-3 z=08 o=010 blank=; echo $(($e*2)) $((e*2)) $((2 $op 3)) $((1-$n)) $((10#$z)) $(($o+o)) $(($blank+1)) $((${#e}+$k)) $(("$k"+1)) $(($k$k)); done
#### arithmetic errors
for k in 1 2; do ((1/0)); echo $?; ((08)); echo $?; let 'x=('; echo $?; r=r; ((r)); echo $?; done; echo $((2**-1)); echo skipped
echo next
#### keys in arithmetic are expanded once
declare -A m; for k in 'a b' 'x]' '$(echo no)' 'a b'; do ((m[$k]++)); m[$k]=$((${m[$k]} + 10)); done; declare -p m
#### case changes one character for one
for w in Straße ΟΔΟΣ İı ǅﬁ é; do echo ${w^^} ${w,,} ${w^} ${w,,[Σİ]} ${w//a/é}; sed 's/.*/\U& \L&/' <<< $w; awk '{ print toupper($0), tolower($0) }' <<< $w; done
#### one expansion is split at any separators
for IFS in , '' ' ' $'\n' $'\n\t' ' ,' ,: 1; do
  for t in '' , a,,b, ' a , b:' $'\na\n\n b\t\n' ',, ' 212; do set -- $t; printf '%d' $#; printf '[%s]' "$@"; done; echo
done
