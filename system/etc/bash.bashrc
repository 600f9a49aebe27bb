# Read by interactive shells. This file is part of Pinion: put your own settings in ~/.bashrc.
PS1='\[\e]0;\w\a\e[1;34m\]\w\[\e[0m\] \$ '
HISTCONTROL=ignoreboth
export EDITOR=${EDITOR-nano} PAGER=${PAGER-less} LESS=${LESS--R}
alias ls='ls --color=auto' grep='grep --color=auto' ll='ls -l'
