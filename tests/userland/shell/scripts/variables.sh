#### indexed arrays
a=(x 'y z'); a[5]=f; a+=(g); a[-1]+=h; a[1+1]=two; unset 'a[0]'; declare -p a; echo ${#a[@]} ${!a[@]} "${a[-2]}" "[$a]" ${#a[1]}; a=s; declare -p a; b=([3]=c d [0]=e); declare -p b
#### a stack
s=(); for i in 1 2 3 4; do s+=("v $i"); done; while ((${#s[@]})); do echo "${s[-1]}"; unset 's[-1]'; done; s+=(again); declare -p s
#### operators apply to each element
a=(one.c two.h); echo "${a[@]%.*}" "${a[@]/#/-I}" "${a[@]^}" "${a[*]/o/0}"; IFS=,; echo "${a[*]}" "${a[*]:1}"
#### associative arrays keep the order of Bash
declare -A m=([apple]=1 [pear]=2 ['two words']=3 [é]=4 [10]=5); m[fig]=6; m+=([kiwi]=7); unset 'm[pear]'; declare -p m; echo "${!m[@]}" "${m[@]}"; [[ -v m[fig] && ! -v m[pear] ]] && echo yes
#### large associative arrays keep it too
declare -A m; for ((i = 0; i < 2500; i++)); do m[k$i]=$i; done; echo "${m[@]}" | cksum
#### key-value literals
declare -A m=(a 1 b '2 3' c); declare -p m; k='x y'; m=([$k]=$k); declare -p m; unset "m[$k]"; declare -p m; m[$k]=1; unset 'm[$k]'; echo ${#m[@]}
#### subshells copy arrays
a=(1 2); declare -A m=([k]=v); (a[0]=x; m[k]=w; a+=(3)); { sleep 0.02; echo "${a[@]}"; } & a[1]=later; wait; declare -p a m
#### dynamic scope
show() { echo "$v"; v=changed; }; f() { local v=inner; show; echo "$v"; }; v=outer; f; echo $v; g() { local v; echo "[${v-unset}]"; declare -g w=global; declare x=1; }; g; echo $w "[$x]"
#### locals see the outer values
f() { local a=$1 b=$a c; local -a l=("${l[@]}" new); local n=$((n + 1)); echo "$a $b ${l[*]} $n"; local; }; a=old l=(x) n=1; f new; f newer; echo $a $n "${l[@]}"
#### unsetting a local
f() { local v=1; unset v; echo "[${v-unset}]"; v=2; g; echo "[$v]"; }; g() { unset v; }; v=0; f; echo $v
#### attributes
declare -i n=2+3; n+=4; n=n*2; declare -l lo=ABC; declare -u up; up=abc; up+=d; declare -ai v=(1+1 2*3); declare -rx ro=1; declare -p n lo up v ro; declare +i n; n=1+1; echo $n; declare bare; declare -p bare
#### read-only variables
readonly r=1; r=2; echo same line
echo $?; unset r; echo $?; declare r=3; echo $?; f() { local r=4; }; f; echo $?; r=5 echo ran; for r in 6; do echo no; done; echo $r
#### namerefs
f() { local -n out=$1; out+=(x); out[5]=y; echo "${!out}" "${!out[@]}"; }; f list; declare -p list; declare -n e='list[0]'; e=z; echo $e ${list[0]}; declare -n r; for r in a b; do r=set; done; echo $a $b; unset -n r; declare -p r
#### a nameref with the name of its target
f() { local -n list=$1; list+=(x); echo "${list[@]}"; }; list=(a); f list 2> /dev/null; echo "${list[@]}"
#### temporary variables
f() { echo "$v"; printenv v; v=in; }; v=0; v=1 f; echo $v; v=2 w=$v printenv w; v=3 eval 'echo $v'; v=4 true; echo $v; printenv v || echo unexported
#### exports
export A=1 B; B=2; C=3; export -n A; f() { local B=9; printenv B; }; f; printenv A B C; set -a; D=4; ((E = 5)); for F in 6; do :; done; set +a; printenv D E F; n=1; export n; ((n++)); printenv n; unset B; printenv B
#### exported functions
greet() { echo "hi $1"; cat <<E
doc
E
}; export -f greet; bash -c 'greet you'; echo me | xargs -n1 bash -c 'greet "$0"'
#### declaring from strings
declare -a a='(1 "2 3")'; s='([k]=v)'; declare -A m=$s; v='p q'; declare x=$v; export y=$v; n=name; declare "$n=$v"; declare -p a m x y name; eval "$(declare -p m | sed s/m=/copy=/)"; echo ${copy[k]}
#### quoting in listings
a=$'t\tab' b='$x "y" `z` \' c=; d=('a b' $'\n'); declare -p a b c d; set | grep -E '^[abcd]='
#### the call stack
inner() { echo "${FUNCNAME[@]} | ${BASH_LINENO[@]} | ${BASH_SOURCE[@]} | $LINENO"; caller; caller 1; }
outer() {
  inner
}
outer; echo 'outer' > lib; . ./lib; echo "[${FUNCNAME[@]}]"
#### special parameters
true | false | (exit 3); echo "${PIPESTATUS[@]}" $?; : a b; echo $_; echo $0 $# $-; (echo $BASH_SUBSHELL); [ $$ = "$(echo $$)" ] && [ $BASHPID != "$(echo $BASHPID)" ] && echo pids; RANDOM=7; echo $RANDOM $RANDOM $((RANDOM % 10)); echo ${BASH_VERSINFO[0]}
#### set -u
set -u; a=(); echo "${a[@]}" "$@" "${u-}" "${#a[@]}"; (echo $u); (echo $1); (echo ${a[0]}); (echo $((u))); (echo ${#u}); (echo ${u/a/b}); echo $u; echo not reached
#### appending
for k in 1 2; do s=a; s+=b; t=$s; s+=$s; n=$((1)); n+=2; u+=x; echo $s $t $n $u; done
#### keys with quotes are looked up once
declare -A m=(["it's"]=1 ['a"b']=2 ['$x']=3); for k in "it's" 'a"b' '$x' no; do [[ -v m[$k] ]]; echo $?; done
#### local options
f() { local -; set -fu; echo $-; }; f; echo $-
#### substitutions in subscripts
a=(1 2 3); for k in 1 2; do echo ${a[$(echo 2)]} $((a[1] * a[$(echo 2)])) $(($k + a[$k])) "${a[@]:k:1}"; done
#### the same error is reported each time
exec 2>&1; for k in 1 2; do (declare -i x; x='1 +'); done
#### an exported function keeps a here-document that feeds a pipeline
f() { cat <<E | tr a-z A-Z && cat <<F
first
E
second
F
}; export -f f; bash -c f
