package memory

// The phrases, English and Chinese, that tell what lasts from what is only for the task at hand.
const (
	filler = `((oh|ok|okay|so|hi|hey|also|and|but|just|note( that)?|fyi|btw|by the way|actually|important|for the future|for future reference|please|` +
		`(can|could|will|would) you|i (want|need|would like) you to|i['’]d like you to|you (should|must))[,:]? |请你?|帮我|你要|另外，?|还有，?|对了，?)*`
	// opening is where a clause starts. The first group of a pattern that has it begins after the joining word.
	opening = `(?:^|[,;—] ?(?:and |but )?|[，；]|\b(?:and|but) |并且?)(` + filler

	remembering = `(remember|memori[sz]e|(save|add)( this)? to (your )?memory)`
	forLater    = `( for (later|next time|the future|future (reference|sessions)))`

	answering = `((answer|reply|respond)\b|(speak|talk|write) (to|with) me\b|speak\b|address me\b)`
	languages = `(english|french|german|spanish|italian|portuguese|dutch|swedish|polish|russian|ukrainian|turkish|arabic|hindi|chinese|mandarin|japanese|korean)`
	// habit is a verb as an order: "always returns" describes something.
	habit = `\w*([^s\W]|ss)\b`
)

var (
	asksToRemember = pattern(opening + `((` + remembering + `( (this|these|the following)( \w+)?` + forLater + `?:|` + forLater + `?( that|[:,])?)|` +
		`(keep in mind|bear in mind|(don['’]t|do not|never) forget)( that|[:,])?|(make a )?note( that)?` + forLater + `[:,]?|make a note( that|:)|for future reference[:,])( |$)|` +
		`(记住|记一下|记下|别忘了|不要忘记)[:：，,]? ?))`)
	// inPassing is a lead that is as often a reminder for the task at hand.
	inPassing    = pattern(`in mind|forget|忘|remember, $|\band remember $`)
	asksToForget = pattern(opening + `(forget (that|what i (said|told you) about|(about )?my|the (fact|preference|rule) (that|about|for|on))|` +
		`stop remembering( that)?) |` + filler + `(忘掉|忘记))`)
	// aFinding is what follows "remember" when the thing itself is yet to be found, or was just said.
	aFinding = pattern(`^((it|this|that|them|the (answer|result|value|number|name)|what you (find|found|learn))( for \w+( time)?)?|它|这个|这一点|结果|答案)?[.!。！]*$`)
	anErrand = pattern(`^(to|how|what|when|where|why|which)\b|^(要|先|把)`)
	stating  = pattern(`^(my|our|the|i|we)\b.*\b(is|are|am|uses?|runs?|lives?)\b|是`)

	lasting = pattern(opening + `(from (now|here) on|in (the )?future\b|going forward|henceforth|以后|今后|从现在(起|开始)|从今))`)
	ending  = pattern(`\b(from now on|going forward|in future|in (all|every) (future )?(sessions?|conversations?|chats?))[.!]*$`)
	liking  = pattern(opening + `(i ((really|generally|usually|always|much|strongly) )?prefer|my preference( is|:)|my (preferred|favou?rite) [\w ]+ is|` +
		`i (like|want) (my |your |all )?(\w+ )?(answers|replies|responses)|我(更|比较|一直)?(喜欢|偏好|习惯)|我不喜欢))`)
	naming   = pattern(opening + `(call me|my name is|叫我|我叫|我的名字))`)
	deciding = pattern(opening + `((we|i)(['’]ve| have)? (decided|agreed|settled on)|decision:|我们?(已经)?(决定|约定)))`)
	always   = pattern(opening + `(always ` + habit + `|(总是|始终|永远|一律|每次都)(都|要)?(用|使用|以|把|先|给|不要|别)))`)
	never    = pattern(opening + `(never|(don['’]t|do not) ever) ` + habit + `)`)
	hinting  = pattern(opening + `(i (like|love|hate|dislike|don['’]t like)|(i|we) (always|never|usually|only) (use|write|want|run|deploy)|we use|` +
		`our (convention|policy|rule) is|我们(一直|都|统一)?(用|使用)))`)

	// lookalike has a cue's words and another meaning.
	lookalike = pattern(`\bcall me (when|if|after|before|once|back|later|at|on)\b|\bmy name is (not|wrong|missing|\w{3,}ed \w+ \w+)\b|叫我一[声下]|` +
		`\b(future|forward) (tense|through|(we|i|it) (may|might))\b|\bhere on (the|it)\b|以后的|记住(密码|我)(功能|选项)|` +
		`^(always|never) (the|an?|seen|saw|got|had|heard|been|\w*[aeiouy]\w*ing|\w{3,}[^e\W]ed)\b|` +
		`\bforget that \w+([,.!;]| and |$)|^remember (the|that) \w+ (we|you|i) \w+ (yesterday|earlier|before|last)\b`)
	forNow = pattern(`\b(for (now|today)|this (time|once|task|one|session|conversation|chat|answer|reply|run|question|request)|today|never mind)\b` +
		`|\b(prefer|like|love|hate) ((it|that|not to)([,.!;]|$)|(it (like|this|that)|that (\w+[,.!;]|\w+$|one|way|version)|this|yours|(that )?you \w+ (the|this|that|it)|` +
		`the (first|second|third|former|latter|other|last)|option)\b)|\b(with|on) option \w\b` +
		`|这次|本次|暂时|今天|这个任务|再说|喜欢(这|那|第)|第.个方案`)
	// particular marks a rule that may be about the task at hand.
	particular = pattern(`\b(the|this|that|these|those|each|it|them|your|touch|edit|modify|change|delete|remove|overwrite|read|open|guess|skip|stop|return)\b|\w[./]\w|___|这|那|该`)
	question   = pattern(`[?？]$|[吗呢][。]?$`)
	polite     = pattern(`\b(can|could|will|would) you (please )?(remember|always|never|forget|call me|keep in mind)\b`)
	// setting is a first clause that says where or when the rest holds.
	setting  = pattern(`^` + filler + `((in|for|on|at|when|whenever|if|before|after|with|here|from|going)\b|在|当|如果|对于|写)`)
	nextStep = pattern(`(,? and|[,;]) (then|now|tell me|say|confirm|what|how|why|just (say|reply))\b|，(然后|现在|再)`)
	// acting is where a preference or a decision gives way to the task that follows from it.
	acting = pattern(`, so (\w+ )(the|an?|this|it|\w+\.\w+)\b|，(帮我|写一)`)

	everyAnswer   = pattern(`\byour (answers|replies|responses)\b|\balways .*\byour (answer|reply|response)\b`)
	aboutAnswers  = pattern(`\b` + answering + `|\b(answers|replies|responses)\b|回答|回复`)
	ordering      = pattern(`^` + filler + `(` + answering + `|(use|avoid|prefer|keep|write|be|don['’]t|do not|to always|to never)\b|用|使用|不要|别)`)
	aboutUser     = pattern(`\b(i|me|my|everywhere|(all|every|any) (projects?|workspaces?))\b|我([^们]|$)|所有项目`)
	aboutProject  = pattern(`\b(this|our) (project|repo|repository|codebase|workspace|folder|app)\b|\bhere\b[^ ]|(这个|本|该)(项目|仓库)`)
	aboutLanguage = pattern(`\b(` + answering + `|answers|replies|responses).*\b` + languages + `\b|[中英法德日韩俄][文语].{0,4}(回答|回复|交流)|(回答|回复).{0,4}[中英法德日韩俄][文语]`)
	attribute     = pattern(`^(?:the |our )?((?:[\w'’.-]+ ){0,4}(?:name|port|url|host|address|email|version|editor|shell|branch|database|server|` +
		`manager|owner|reviewer|lead|time ?zone|language|colou?r|region|command|folder|directory|deadline)) (?:is|=|(?:has )?(?:changed|moved) to) ` +
		`|^([^，,]{0,12}?(?:端口|地址|名字|版本|邮箱|服务器|数据库|分支|编辑器|负责人))(?:现在)?(?:是|改为|改成)`)
	noValue = pattern(`^(not|slow|fast|down|up|broken|too|very|always|often|only|in|on|behind|\w{4,}(ed|ing|ly) \w+)\b`)
)
