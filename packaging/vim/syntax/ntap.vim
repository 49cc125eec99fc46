" Vim syntax for ntap's scripts and tapsets.
if exists('b:current_syntax')
  finish
endif

syntax keyword ntapDefinition probe function global
syntax keyword ntapConditional if else
syntax keyword ntapRepeat while for foreach in
syntax keyword ntapStatement break continue next return delete

" After a dot or an arrow, as in `kernel.function` and `$list->next`, a keyword is a name.
syntax match ntapComponent '\%(\.\|->\)\h\w*'

" These are keywords only in their places: `start` and `stage` are also good names for variables.
syntax match ntapDefinition '^\s*\zs\%(pipeline\|extend\|profile\|declare\|private\)\>\ze\s\+[[:alpha:]_{]'
syntax match ntapClause '^\s*\zsclient\ze\s*$'
syntax match ntapClause '^\s*\zs\%(\%(optional\|remote\|again\)\s\+\)*stage\>\ze\s\+\h'
syntax match ntapClause '^\s*\zs\%(field\|identity\|shared\|forwards\|tracks\|nested\s\+tracks\|flights\|help\|start\|note\|abort\|withdraw\|wait\|fail\|names\|cause\|advice\|before\|survey\)\>\ze\s\+[[:alpha:]_"@{]'
syntax match ntapClause '\s\zs\%(until\%(\s\+last\)\=\|at\|since\|by\|limit\)\ze\s\+[[:alnum:]_$@]'
syntax match ntapStatement '\<\%(try\ze\s*{\|catch\ze\s*[({]\)'
syntax match ntapType ':\s*\zs\%(long\|string\|bytes\|hex\)\>'

syntax match ntapNumber '\<\%(0[xX]\x\+\|\d\+\)\>'
syntax match ntapContext '\$\$\=\h\w*\$*'
syntax match ntapOperator '@\h\w*'
syntax match ntapArgument '[$@]\%(\d\+\|#\)'
syntax match ntapPreprocessor '%[(?:)]\|@define\>'

syntax region ntapString start='"' skip='\\.' end='"' oneline contains=ntapEscape,ntapFormat
syntax match ntapEscape '\\\%(x\x\{1,2}\|\o\{1,3}\|.\)' contained
syntax match ntapFormat '%[-+ #0]*\%(\d\+\|\*\)\=\%(\.\%(\d\+\|\*\)\)\=l*[[:alpha:]%]' contained

syntax keyword ntapTodo TODO FIXME contained
syntax match ntapComment '\%(#\|//\).*' contains=ntapTodo,@Spell
syntax region ntapComment start='/\*' end='\*/' contains=ntapTodo,@Spell
syntax sync minlines=100

highlight default link ntapArgument Special
highlight default link ntapClause Keyword
highlight default link ntapComment Comment
highlight default link ntapConditional Conditional
highlight default link ntapContext Identifier
highlight default link ntapDefinition Structure
highlight default link ntapEscape SpecialChar
highlight default link ntapFormat SpecialChar
highlight default link ntapNumber Number
highlight default link ntapOperator Function
highlight default link ntapPreprocessor PreProc
highlight default link ntapRepeat Repeat
highlight default link ntapStatement Statement
highlight default link ntapString String
highlight default link ntapTodo Todo
highlight default link ntapType Type

let b:current_syntax = 'ntap'
