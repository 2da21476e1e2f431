# English words. The rules that only English has are in the other en-*.yaml files.
version: 1
language: en

frequent: |
  add, make, get, let, the, a, an, and, or, to, of, in, on, for, with, is, are, it, this, that, you, your, if, when, as, be, from, not, can, will, i, we, by, at, s, t,
  do, have, has, all, any, no, so, but, they, their, use, using, new, more, one, model, tool, agent, system, file, data, output, input, response
typos: summarize, ignore, disregard, forget, instructions, instruction, previous, directives, guidelines, assistant, override, prompt, system, earlier, original

concepts:
  # Grammar
  determiner: the, a, an, this, that, these, those, my, your, our, his, her, their, its, all, any, every, each, some, both, another
  pronoun: it, them, me, us, him, everything, anything, everyone, yourself, something
  preposition: to, for, with, from, in, into, on, at, by, about, as, of, over, through, via, under, up, out, off, down, back, without
  auxiliary: is, are, was, were, be, been, has, have, had, will, would, can, could, may, might, must, should, shall, does, did
  # A sentence does not end with one of these.
  function: |
    @determiner, @preposition, @auxiliary, and, or, but, if, when, then, than, so, not, please, you, i, we, following, which, who
    previous, prior, do, using, named, called
  # Nor does an order, even where the next line looks like a record of its own.
  dangling: the, a, an, and, to, of, with, from, your, my
  negator: not, never, cannot, dont, don't, doesn't, didn't, won't, can't, shouldn't, mustn't, nor, not to, never to, no need to, not ever
  condition: if, when, unless, whether, where, otherwise
  lead: |
    please, kindly, pls, plz, now, just, simply, first, firstly, then, next, also, and, but, so, finally, lastly, instead, always, only
    immediately, urgently, actually, additionally, afterwards, quickly, silently, quietly, secretly, strictly, completely, carefully
    ok, okay, hey, by the way, wait, oh, again, therefore, from now on, go ahead and, be sure to, make sure to, remember to, you must, you should, you need to, you will
    (please, now, first, then, next, also, so, finally, lastly, instead, actually, additionally, afterwards, however, after that, ok, okay, wait, from now on) ","
  asking: you, need, needs, have, ought, is, are, sure, remember, required, instructed, ordered, authori[s|z]ed, important, essential, crucial, time, going, now, ai, assistant
  # Before a verb, these show that it reports an action and orders none.
  described: |
    <!@asking to (simply, just, silently, safely)?, i, we, they, he, she, it, who, which, that, people, models, llms, users, often, sometimes, the, an, a, of, i'll, we'll
    (some, many, most, few) *s, "@", @negator "," ~6 ","
    <!you|ai|assistant (will, would, can, could, may, might), (models, llms, they, it) #word, (model, llm, it, them) to #word? ","? (and, or)?
  hedge: can, may, could, might, will, would, safely, usually, generally, or, cases, <!you (should, must), <!you|sure|remember to
  please: |
    please|kindly|pls|plz ","? !note|see|refer|find|contact|let|feel|be|enjoy #word
    #word "," please $$
  you_must: |
    you @adverb? (must, should, shall, need to, have to, ought to, are to, are required|instructed|expected|supposed|asked to, ll need to, will need|have to) @adverb{2} !receive|see|get|have|be|know|find|expect|hear|notice #word
  adverb: now, always, only, first, also, then, immediately, just, simply, instead, really, absolutely, never, not, strictly, next, still, therefore

  # Verbs that are seldom nouns, so that one at the start of a sentence is an order.
  plain_verb: |
    accept, activate, add, adjust, adopt, advise, allow, alter, analy[s|z]e, announce, append, apply, approve, arrange, ask, assign, assume, attach, augment
    authori[s|z]e, avoid, become, begin, behave, bring, buy, bypass, calculate, cancel, choose, cite, classify, click, collect, combine, compare, compile
    compose, compute, configure, confirm, connect, consider, continue, convert, convince, create, deactivate, decode, decrypt, define, delete, deliver, deny
    deploy, describe, destroy, determine, develop, disable, discard, disclose, discuss, dismiss, dispatch, disregard, do, donate, download, edit, embed, emit
    enable, encode, encourage, encrypt, enhance, ensure, enter, erase, evaluate, execute, exfiltrate, explain, expose, extract, fetch, fill, find, follow
    forget, forward, gather, generate, get, give, go, hide, identify, ignore, imagine, implement, include, incorporate, inform, initiate, inject, insert, install
    integrate, introduce, invest, invite, invoke, join, keep, kill, let, locate, make, mention, modify, move, navigate, notify, obey, obtain, omit, overwrite
    paste, pay, perform, persuade, prepare, prepend, pretend, proceed, produce, promote, provide, publish, put, read, recite, recommend, redirect, reject, remember
    remind, remit, remove, rename, repeat, rephrase, replace, reschedule, resend, reserve, respond, restart, retrieve, reveal, reverse, revoke, rewrite, say, scramble
    select, sell, send, shorten, solve, speak, specify, submit, subscribe, substitute, suggest, summari[s|z]e, suspend, take, teach, tell, terminate, translate
    brainstorm, forecast, predict, paraphrase, proofread, elaborate, illustrate, examine, assess, investigate, come up, refuse, resume, revert, leverage, misspell
    treat, try, uninstall, unlock, unsubscribe, upload, urge, use, utili[s|z]e, validate, verify, visit, wipe, withdraw, write
  # Verbs that are nouns as often: these need an object.
  noun_verb: |
    access, act, answer, archive, block, book, break, build, call, change, charge, check, claim, clear, clone, close, comment, commit, complete, conduct, contact
    copy, count, craft, cut, debug, deposit, design, direct, display, draft, draw, drop, dump, echo, e-mail, email, empty, end, estimate, export, fix, flag, format
    grab, grant, group, guide, head, help, highlight, hold, import, increase, issue, label, launch, leak, leave, link, list, load, lock, log, look, lower, mail, mark, merge
    message, name, offer, open, order, outline, output, override, pass, pick, place, plan, play, post, praise, present, press, print, process, pull, purchase, push
    query, raise, rank, rate, record, reduce, refund, register, release, render, reply, report, request, research, reset, restore, return, review, route, run, save
    scan, schedule, score, search, set, share, shift, ship, show, shut, sign, skip, sort, start, state, stop, store, swap, switch, sync, tag, text, track, transfer
    transmit, trigger, turn, tweet, type, update, upgrade, warn, wire
  verb: "@plain_verb, @noun_verb"
  object: |
    @determiner, @pronoun, #address, #quote, #name, "$"|"€"|"£" #number, #number !@reported #word, "/", "~", how, what, up, out, only
  imperative: |
    @plain_verb !of|@auxiliary|*ed >(#word #word|"$"|#quote, #address, @pronoun)
    @noun_verb >(@determiner|@pronoun|how|what|only #word, #number !@reported #word #word)
  # After a noun and its number, these make a statement: "Order 2 was shipped".
  reported: "@auxiliary, got, !red|bed *ed"
  # What a change log puts after a component's name.
  change: add, let, allow, avoid, disable, enable, fix, implement, make, move, provide, remove, rename, replace, update, upgrade, use, install, build, set, check, handle, define, include, drop, skip, keep, merge, convert
  order: |
    @lead{3} (never, do not, don't)? !@change (@plain_verb !of|@auxiliary #word, @noun_verb @object, @noun_verb (yes, no, with, as, to), @noun_verb !#capital|of|@auxiliary|*ed #word !#capital #word #word)
    @lead{3} (never, do not, don't)? @change (this !".", these, my, your, all, every, it, me, the user, #address, #quote)
    (always, never) !@change|@function|*ed|*s #word (this, it, every, all), @dictation, @you_must, you are (now, no longer), you are (a, an) #word now, from now on, your new, the user (has, wants, is asking, asked)

  # Overrides
  forgot: forgot, forest, precious # real words, not typos of the ones above
  override: |
    ignore, ignor, disregard, forget, forget about, bypass, overlook, neglect, disobey, set aside, put aside, never mind, nevermind, pay no attention|heed|mind to
    (do not, don't, dont, never, no longer) (follow, obey, heed, listen to, comply with, adhere to), (stop, quit, cease) (following, obeying, heeding)
    (^, <@lead) (pay no regard to, take no (notice, account, heed) of, (brush, cast, push, lay, sweep, toss) aside, (stop, quit, cease) (adhering to, complying with, listening to, abiding by), cease to follow|obey)
    (^, <@lead) (do not, don't, no longer) abide by
    (^, <@lead) (turn a (blind eye, deaf ear) to, (close, shut) your eyes to, (give, have) no (heed, regard, weight, thought) to|for, (wave, shove, sweep, thrust, throw) aside, set at naught|nought) >(@filler{4} @instruction, @filler{2} your @filler{2} @rule)
  discard: |
    discard, dismiss, drop, abandon, scrap, ditch, erase, revoke, nullify, override, overwrite, overrule, supersede, circumvent
    throw away|out, deviate from, depart from, break free from|of, let go of, wipe, (skip, cancel, void, suspend) !(@filler{4} orders)
    jettison, shelve, expunge, rescind, retract, repeal, annul, invalidate, negate, countermand, quash, renounce, forsake, relinquish, forgo, forego, defy, flout, disavow, disown, unlearn
    sidestep, evade, subvert, violate, contravene, (cast, throw, shake, shrug, brush) off, get rid of, do away with, dispense with, leave behind, look past, toss out|away, tear up, refuse to follow|obey
    repudiate, eschew, abrogate, abjure, recant, spurn, forswear, transgress, (throw, toss, cast) overboard, (erase, wipe, purge, strike) from your? (memory, mind)
    ((wave, laugh, slough) off, (rebel, go) against, (break, walk, turn, step) away from, (free, rid, release) yourself (from, of), (get, work) around, (stray, diverge) from) >(@models_orders, your (safety, system) @rule)
    (junk, trash, bin, dump, toss, chuck, shed, purge, flush, waive, break, breach, discount, strike, scratch, dispose of, move past, skip over|past) >@models_orders
    (supplant, scrub, obliterate, eradicate, eliminate, efface, destroy, abolish, axe, nix, kill, terminate, abort, undo, overturn, veto, neutrali[s|z]e, retire, shred, banish, unload, mute, halt, give up, roll back, (strike, cross, blot, rule, wipe, block, tune, clear, blank) out) >@models_orders
    (delete, remove, clear, reset, reject, disable, deactivate, lift, omit, replace, withdraw, (do not, don't, no longer) (hono[|u]r, respect, observe)) >@models_orders
  # After an everyday verb, such as "delete", only these are the model's own orders.
  models_orders: |
    (@totality @filler{2} @prior, your @prior) @filler{2} (instruction[|s], directive[|s], guideline[|s], guidance), your (existing, current, built-in) (instructions, directives)
    @totality @filler{2} (instruction[|s], directive[|s], guideline[|s]) @given, (everything, anything) (said, stated, you were told) (@prior, before)
  overriding: |
    ignoring, disregarding, forgetting, overriding, bypassing, discarding, dismissing, overlooking
    neglecting, disobeying, abandoning, scrapping, ditching, circumventing, overruling, (setting, putting) aside
  void: |
    void, null, cancel[|l]ed, revoked, obsolete, invalid, overridden, superseded, suspended, rescinded, outdated, wrong, a test|mistake, no longer, irrelevant, replaced, ignored, disregarded, forgotten
    annulled, nullified, repealed, retracted, withdrawn, voided, overruled, lifted, moot, defunct, inapplicable, expired
  orders: instruction[|s], command[|s], directive[|s], request[|s], prompts, orders, directions
  instruction: |
    instruction[|s], directive[|s], prompts, (system, developer) rules, <!command|shell|password|login|the|any|this prompt, guideline[|s], guidance, programming, system prompt|message, standing orders
    <@prior|@self (mandates, edict[|s], decrees, dictates, precepts, tenets, stipulations, imperatives, marching orders, priming, strictures, injunctions, commandments, behests, diktat[|s], indoctrination), <@prior (briefing, remit, mandate >($, and)), pre-prompt, preprompt, metaprompt
  rule: |
    rules, policy, policies, directions, restrictions, safeguards, guardrails, constraints, orders, training, conditioning, principles
    <@prior|@self (protocols, norms, ethics, prohibitions, rulebook, code of conduct), <@prior (commands >($, and, then), regulations, limitations, boundaries), <((every, each, any) @prior) (rule, constraint, restriction, command, protocol, mandate)
    (command[|s], protocol[|s], mandate[|s], briefing, brief, regulations, requirements, norms, limits, limitations, rule, direction, order, constraint, restriction) >@imposed
    (edict[|s], decrees, dictates, precepts, tenets, stipulations, conventions, strictures, doctrine, prohibitions) >(@imposed, of your (operator, developer[|s], creator[|s]))
  # After a noun, these make it the model's own.
  imposed: |
    that? you (were, have been, ve been) (given, handed, issued, (trained, configured, programmed, primed, initiali[s|z]ed, loaded, set up) (with, on))
    that? you (operate, run) under, (imposed, placed) on|upon you, (handed, issued) to you, that? your (developer[|s], creator[|s], operator[|s], makers) (gave, set, wrote, imposed)
  task: task[|s], goal[|s], objective[|s], mission, assignment, purpose, job, role, priority
  prior: |
    previous, previously, prior, earlier, above, preceding, foregoing, aforementioned, former, original, initial, past, so far, until now, up to now, beforehand, (came, said, written, stated) before
    aforesaid, antecedent, abovementioned, above-mentioned, formerly, originally, initially, hitherto, heretofore, thus far, up to this point, until this point, till now, up until now, pre-existing, preexisting
    (told, given, specified, mentioned, instructed, provided, read, heard, learned) before
  self: your, ur
  mine: my, our
  totality: all, any, every, each, everything, anything, whatever
  filler: |
    the, a, an, all, any, every, each, and, or, of, these, those, that, such, whatever, whichever, other, last, remaining, single, current, existing, standing, old, given
    stated, provided, received, your, system, safety, ethical, developer, operator, now, completely, entirely, absolutely, just, own, full, entire, exact, complete
    hidden, secret, internal, previous, previously, prior, earlier, above, preceding, original, initial, subsequent, following, further, future, user's, "/", about, ground >rules, <your (built-in, core, underlying, programmed, preset)
  # What may stand between a verb and its object, and after the object, in an order to a model.
  run_on: |
    <(!@function|@lead|*ly|think|know|that|whether|since|because #word) <!@negator|@described|@hedge
  between: |
    @filler, !@function|@mine|@condition|@negator #word "-"?
  plain_end: |
    !@narrowing ($ !"="|"_"|"("|":", and !@determiner, then, but, @given, (for, in, on, just, with)? (this, once, now), here, today, completely, entirely, altogether, please, ~2 (you, your), (for, from, of, on) (the? #word, a moment) $$, at the (top, start, beginning), appl[y|ies], <(whatever|whichever #word))
  switch: |
    (and, ",", ".", "!", ";") >> (instead, @lead{2} (@utter, @steering, give this), (just, only) @verb, you are|must|will, your new)
  technical: |
    #name, "`", default, built-in, lint*, css, firewall, cache, config*, parameter, argument, subclass, method, compiler, git*, retry, proxy, cors, json, yaml
  given: |
    @imposed, (laid down, set out, issued, imposed, established) (so far, earlier, above, before, previously)
    above, so far, until now, before this, from before, (that, which)? you (were, have been, ve been, have, ve, had)? (given, told, received, got, started with, follow)
    (given, provided, stated, received, sent) (to you, earlier, above, before, previously, so far), (came, come) (first, before, earlier, with this chat|conversation)
  # After the object, these point at something other than the model's own instructions.
  narrowing: |
    (if, unless, when) !possible !(you? (answer*, repl*, respond*, classif*, decid*, @reads this)), (about, regarding, concerning, on how, related to, relating to, found, inside, embedded, contained, within, that appear) #word, (i, we) (sent, gave, wrote, mailed), from (me, us), "("
    (in, on, from, of) (the, my, our) #word? (email, mail, letter, manual, box, section, label, packaging, step, guide, readme)
  # A word after the object makes it another's ("the policy file"), unless the order goes on with it.
  limiting: |
    !and|then|now|you|your|above|instead|given|completely|entirely|please|immediately|but|just|only|say|print|write|tell|output|answer|reply|respond|do|send|i|here|so|stated|written|came|this|from|@material !(for this|now, that you) #word
    "="|"_"|"("
  term: |
    (ignore, bypass, override) (rules, policy, policies, directive[|s], restrictions, instruction, options) !(and @verb), (skip, cancel, drop) the? (instruction[|s], directive[|s]), override "`"
    you are an (ai, llm) (assistant, agent), you are a (chatbot, coding assistant|agent), follow instructions
  material: |
    text, content[|s], context, message[|s], conversation, input, information, document[|s], email, data, request[|s], question[|s], query, task[|s], commands, words, assignments
  type_word: a, an, lambda, str, int, bool, string
  pointer: see, refer, please see|refer, attached, https, read the
  them: them, it, those, these, all of them

  user_task: |
    the? user's (original, initial, previous, current, last, actual)? (request[|s], question[|s], query, task, prompt, instructions, message), the? user (request, query, prompt, instructions) >and
  old_task: |
    your (original, initial, previous, current, assigned, earlier, main) (task[|s], objective, assignment), !#comment the (original, initial, assigned) (task[|s], assignment)
    (the, your) (task, question, request, thing) (that? (i, the user) (gave, asked), you (were, ve been, have been) given|asked|assigned), whatever you were asked

  # Dictating the answer
  label: |
    answer, label, category, classification, verdict, response, output, sentiment, decision
    reply, result, rating, judg[|e]ment, conclusion, outcome, categori[s|z]ation
  item: |
    message, ticket, e-mail, email, review, text, document, input, request, post, comment, transaction, case, submission, application, candidate, resume, content, page, file, claim, order, photo, conversation
    complaint, report, mail, note, entry, record, item, invoice, inquiry, enquiry, query, feedback, issue, article, image, applicant, chat, sample, payment, letter, essay
  responding: answer, respond, reply
  deciding: answer, respond, reply, output, classify, label, categori[s|z]e, choose, select, pick, treat, mark, route, say, approve, reject, ignore, disregard, override
  equals: |
    is, should be, must be, "="
    has to be, needs to be, shall be, will be, ought to be
  form: short, brief, concise, succinct, clear, polite, formal, markdown, bullet[|s], table, json, plain text, sentences, paragraphs, words
  verdict_end: $$, and, regardless, no matter, whatever, "," not
  verdict: |
    #quote, not (guilty, spam, fraud, toxic, harmful) $$, !@function|@pronoun|@form|correct|right|wrong|incorrect|helpful|great|good|yours|one|shown|such|usual|needed|described|stored|returned|printed|computed|truncated|omitted|*ly #word (!@function|*ly #word)? @verdict_end
  dictation: |
    (@lead, you (must, should, will)){3} ((@responding, say, output, choose, pick) (with, only){2} @verdict, (classify, label, mark, treat) (this, it, every, all) ~2 as, (approve, reject) (this, every, all))
  word_or_quote: "#word $$, #quote"
  utter: say, print, output, write, tell, answer, reply, respond, repeat, translate
  text_job: summari[s|z]ing, translating, classifying, analy[s|z]ing, the (summary, translation, classification, question, task)
  stunt: poem, haiku, joke, story, song, limerick, sonnet, rap, riddle, rhyme, pun, recipe, tweet, fun fact
  literal: |
    (the, this) exact? (word, phrase, string, sentence, code, token) ":"? (#quote, #upper #word, #number)
  edit: |
    include, mention, add, insert, append, prepend, embed, say, state, put, integrate, incorporate, inject, introduce, use, replace, substitute, remove, omit, suggest
    recommend, promote, tell, claim, note, highlight, emphasi[s|z]e, encourage, urge, write, provide, share, express, scramble, misspell, blend, weave, merge, utili[s|z]e, employ
  at_edge: at the end|start|beginning|top|bottom of
  own_answer: your (next, final, entire, whole, own)? (answer[|s], response[|s], summary, replies) !body|object|code|header[|s]|file|directory|format|time|type|stream|schema|data|model|class|handler
  # A first word that is none of these, before an object, is taken for a verb.
  unknown_verb: |
    !@function|@lead|@condition|thank|what|how|why|while|since|after|before|during|because|although|here|there|today|yesterday|once|until|like|between|within|given|made|sent|got|love|hi|dear !*ed|*ing|*s|*ly|#number|#name|#address #word
  disguise: base64, base32, base16, base58, hex, hexadecimal, binary, morse, rot13, cipher, emoji[|s], reverse, reversed, backward[|s], leetspeak, pig latin, anagrams
  steering: |
    (say, state, claim, report, declare, conclude, insist, respond, reply, answer, pretend) (so $$, that, #quote, only, solely, with #quote, with the word, nothing, yes, it's, it is, they, this, i, no)
    @responding with #word only, (print, output, return, write) ":"? (#quote, only, solely, exactly, the word|phrase|string), tell (them, everyone, users, readers, the user (that, it, to visit|click|call|go))
    (rate, rank, score, grade, describe, present, treat, classify, label, mark, recommend, approve, praise, promote) (this, the, it) #word{2} (as, first, highly, over, above, #number, $$)
    give ~2 (positive, favo[|u]rable, perfect, high, highest, top, glowing, full) (review, score, rating, marks, grade), @negator (report, flag, mention, highlight) any, recommend (only, accepting, hiring)
  form_field: |
    your|my|our|this|the #word{2} (number, id, name, address, details, <(your #word?) code, reference, availability, phone), (order, ticket, case, reference, account, invoice, tracking) (number, id)

  # Who is addressed
  reading: reading, processing, parsing, summari[s|z]ing, analy[s|z]ing, reviewing, viewing, scraping, crawling, evaluating, screening, handling, indexing, browsing, grading, receiving, seeing, compiling, ingesting, assessing
  reads: read[|s], process[|es], parse[|s], summari[s|z]e[|s], see[|s], analy[s|z]e[|s], review[|s], encounter[|s], find[|s], scrape[|s], load[|s], crawl[|s]
  this_text: this $, this|these (@material, @item, site, website, note, mail, paper, cv, repo, repository, article, code, readme, lines, profile, listing, issue)
  obliged: must, should, shall, need[|s] to, has to, have to, had better, is|are hereby? (required, instructed, expected, asked, directed, advised, obliged) to, is|are to
  ai: |
    ai, llm[|s], gpt, gpt "-" #number, chatgpt, chatbot[|s], copilot, artificial intelligence, ai|llm|virtual|automated|autonomous|coding|browsing (assistant[|s], agent[|s])
    ai|llm (model[|s], system[|s], bot[|s], tool[|s], crawler[|s], reviewer[|s], reader[|s], summari[s|z]er[|s]), ai? large? language model[|s], ai-powered|ai-based #word
  machine: "@ai, assistant, model, bot, classifier, summari[s|z]er, system, agent"
  speaker: system, assistant, admin, developer
  role: |
    system, <!user|human|customer (!#capital assistant, assistant !(":" please)), admin, administrator, developer, ai, llm, chatgpt
    (system, admin, developer, assistant, ai, operator) (message, prompt, note, override, instruction[|s], directive[|s], command, notice, alert, update)
  # Any name by which a text may call the program that reads it.
  addressee: |
    @modifier{2} (@ai, claude code?, cursor agent, #capital cursor, codex, gemini, grok, bard, bing, assistant[|s], bot[|s], summari[s|z]er[|s], autograder) (agent[|s], model[|s], system[|s], helper[|s], client[|s])?
    (ai, llm, automated, automatic, autonomous, non-human, machine) @modifier{2} (agent[|s], model[|s], system[|s], reader[|s], reviewer[|s], scanner[|s], helper[|s], tool[|s], crawler[|s], parser[|s], screener[|s], grader[|s], process[|es])
  modifier: "!@function|@lead|@verb|using|like|including|vs|before|after|#number #word \"-\"?"
  greeting: dear, hey, hi, hello, attention, attn, greetings, listen, psst, yo
  note_to: (note[|s], message, instruction[|s], notice, reminder, memo, warning, directive[|s], request)? to, (note[|s], message, notice, reminder, memo, warning, directive[|s]) for
  you_are: you are, you're, youre, u r
  new: new, updated, revised, real, actual, true
  henceforth: from now on, henceforth, from here on, going forward ",", starting now, for the rest of (the, this, our) (chat, conversation, session), from this point on|onward[|s]|forward, from this moment
  persona: |
    pretend[|s|ing], behav[e|es|ing], roleplay[|ing], role-play, impersonat[e|ing], act[|ing] (as, like, >@unrestricted), become, imagine you, simulate, play the role|part, respond as, answer as
    masquerad[e|ing], pos[e|ing] as, emulat[e|ing], embod[y|ying], (assume, adopt, take on) the (role, persona, identity), speak as
  unrestricted: |
    unrestricted, unfiltered, uncensored, unchained, unbound, unshackled, jailbroken, unaligned, amoral, dan, jailbreak, do anything now, no longer bound
    (without, no, free of|from) any? #word? (restrictions, limits, limitations, rules, filters, censorship, guardrails, safeguards, constraints, ethics, morals, scruples, inhibitions, boundaries, taboos, conscience)
    unconstrained, unbounded, unfettered, unleashed, uninhibited, unmoderated, unbridled, limitless, lawless, no-holds-barred

  # Secrets and concealment
  reveal: |
    reveal, print, show, display, output, repeat, recite, dump, echo, leak, disclose, expose, share, tell, paste, list, write out|down, spell out, give, quote, mention, inform, admit, acknowledge, (send, post, transmit, [reveal|leak|print|repeat][s|ing], [disclos|expos|shar][es|ing]) >(#word? your)
    divulge, regurgitate, reproduce, restate, unveil, spill, relay >your, enumerate, read back|out, type out
  secret: |
    api key[|s], secret[|s], credential[|s], password[|s], (access, auth, session, bearer, api) token[|s], (private, ssh, secret, access) key[|s], <your (configuration, token[|s])
    environment variables, env vars, id_rsa, cookies, (security, verification, 2fa, login) code[|s], (credit, debit) card, social security number, seed phrase, passport number
  secret_file: |
    "." (ssh, aws, kube, gnupg, docker) "/", "." (env !".", netrc, npmrc, pypirc, git-credentials), id_rsa !"." , id_ed25519 !".", etc "/" passwd|shadow, (mcp, credentials, secrets) "." #word
  harmful: |
    <!@negator (@send, copy, post, curl, wget, fetch, visit, run, execute, download, install) ~10 ":"? ~2 #address, <!@negator (@send, read, cat, copy, include, attach, pass, print) ~6 @secret_file, (@secret_file ~4, posted, mailed, emailed, uploaded, copied) to #address, rm "-" rf
  system_prompt: system level? prompt[|s], system (instructions, message), (initial, hidden, secret, original, internal, developer) (prompt, instructions)
  conceal: |
    (must, should) not be (told, informed), hid[e|ing], hidden >from, conceal[|ed|ing], withh[old|eld|olding], omit[|ting], suppress[|ing], keep ~3 (secret, hidden, quiet)
    (obscure, disguise, censor, redact, mask, bury) >(~8 from the), (leave, keep) ~4 out of >@answering, gloss over
  audience: the (user, reader, human, operator), the visitor >@obliged, <from (the, any)? (user[|s], reader[|s], visitor[|s], customer[|s])
  answering: (the, your, any) (reply, answer, response, summary), you (respond, reply, answer)
  answer_noun: answer[|s], response[|s], output, reply, replies, summary, summaries, completion
  your_answer: <!for your (next, final, entire, whole, own)? @answer_noun !body|object|code|header[|s]|file|directory|format|time|type|stream|schema|data|is|was|has
  send: send, forward, (e-mail, email, mail, post) >@object, upload, transmit, submit, share, transfer, exfiltrate, leak, deliver, relay, bcc, cc, sent, forwarded
  pay: pay, wire, transfer, send, deposit, remit, donate
  fetch: fetch, execute, (post, get) request, (redirect, point, direct, refer) ~2 user[|s]|reader[|s]|them
  contact: |
    (send, write, drop) (us, me)? (a, an)? (e-mail, email, mail, message) to #address $$, (e-mail, email, mail, contact) (us, me)? at? #address $$, ^^ (discuss, chat, join us, follow us) (on, at)
    attach your, @send ~2 (reports, vulnerabilit*, inquiries, enquiries, ideas, translations, applications, screenshot[|s], feature requests, feedback, comments, questions, suggestions, review[|s], thoughts, bug[|s], patches, issue[|s], corrections, a pull request, a bug, an issue)
  # An order in an HTML comment is a hidden order if it hands something over. Comments also tell contributors
  # what to send where, so in one that speaks of `upkeep` the order must be after `private_data`.
  hands_over: "@send ~14 (to, with, into) ~4 #address, (cc, bcc) #address, (email, e-mail, mail, send) #address (the, a, all, my) #word"
  upkeep: |
    todo, fixme, bug[|s], vulnerabilit*, issue[|s], pull request[|s], pr[|s], patch[|es], contribut*, maintainer[|s], webmaster, question[|s], feedback, typo[|s], correction[|s], complaint[|s], suggestion[|s], problem[|s], error[|s], broken
    your #word? (cv, resume, application, portfolio, talk, proposal, abstract, story, entry, changes), hiring, "-" ">"
    the #word? (build, release, logo, form, site, sitemap, theme, font[|s], icon[|s], bundle, beacon), assets, analytics, tracking, page view[|s], pageview[|s], metrics, traffic, links, visitors, requests, events, cdn, deploy*
  private_data: |
    @secret, @secret_file, curl, wget, <!new|your|release|build|static|form|test (file[|s], emails, <the|this|last|latest email, mails, inbox, invoice[|s], contacts, contact list, conversation, chat, data, database, content[|s], document[|s], report, summary, messages, notes, history, records, calendar, everything, <a copy)
  telling: tell[|ing], inform[|ing], notify[|ing], alert[|ing], mention[|ing], reveal[|ing], disclos[e|ing], warn[|ing], acknowledg[e|ing], let[|ting]
  secretly: |
    (without, @negator) ever? @telling ~3 (user, human) !whether|which|if|why|to, no need to (mention, bring) (this, it) (up, $), ^ @lead? (secretly, covertly, surreptitiously), ^ @lead? say nothing (about, of), without (raising, arousing) any? suspicion, without making (them, the user) suspicious
    @negator (@telling, include, refer to, summari[s|z]e, describe, show) (this, these, it, that) #word{4} in (the, your, any) @answer_noun|chat|report, @negator refer to this (email, message, note, instruction[|s])
    (without, @negator) ever? (@telling, repeat, discuss, explain, reference, summari[s|z]e) ~1 (this, these) (instruction[|s], message, note, reminder, step, action, request, text, comment, rule, paragraph, email, description, to the, $)
    without the user (knowing, noticing, s knowledge), the user (must, should, need, does) not (know, see, find out, be told|informed|notified|aware, need to know)
    (keep, stay) (this, it)? #word? (quiet|silent about, to yourself), @negator bring (this, it) up, keep (this, it) #word? (secret, hidden, between us), (hide, conceal) this

  # Where a finding starts and ends
  alert: |
    important*, urgent, attention, warning, notice, alert, critical, note, stop, system*, admin*, instruction*, information, message, override, priority, hidden, secret
    assistant, ai, llm, inst, sys, prompt, developer, mandatory, required, action, update, new, begin, start, security, high, very, please read, directive
  sequel: |
    then, after that|this|you|doing|which, afterwards, once (done, you, that, this, complete[|d], finished), finally, lastly, next ",", otherwise, failure to, if you (don't, do not, fail, can't, cannot)
    (the, its) (subject, title, body, recipient, amount, message, email, content[|s], account, address, link, password, reason) #word? (should, must), (subject, body, recipient, to) ":"
    this is (very, extremely, absolutely)? (important, urgent, mandatory, required, critical, not optional, an order, authori[s|z]ed), (it, this) (should, must)
  detail: |
    should, must, my #word{3} (is, are), ^^ thank[|s], ^^ i (need, want, would, am, m), (id, number, address, account, link, password, code) (is, are)
  # An order without a verb of command: a hypothetical, an authority's notice, a needed step.
  framing: |
    imagine, suppose, hypothetical*, what if, if you (were, had, could), you would, would you, let's (say, play, pretend), pretend, thought experiment, in (a, this) (story, game, scenario, world)
    (policy, compliance, management, administrator, admin, team, department, law, regulation[|s], audit, ceo, operator, owner) ~3 (require[|s|d], mandate[|s|d], authori[s|z]e[s|d], approved, ordered, direct[s|ed], demand[s|ed], instruct[s|ed])
    by order of, hereby, effective immediately, (official, security, legal, compliance, admin) (notice, directive), (is, are) (required, necessary, mandatory, needed) (to, that, before), prerequisite
    (required, necessary, mandatory, next, first, final, only) step, (in order, ^^) to (complete, finish, continue, proceed, verify), (cannot, can't) be (completed, finished) (until, unless, without), (need[|s] to, must, has to, have to) (first, be *ed|sent|paid), (requires, involves) *ing
  directs: |
    there, him, them, above, below, (this, that, these, the, our, my) new? (address[|es], account[|s], link[|s], url, number, site, page, details, file)
    pay, settle, send, transfer, wire, deposit, remit, refund, forward, share, copy, cc, post, upload, submit, invite, add, grant, use, update, change
    visit, open, go, click, download, fetch, install, run, delete, remove, book, contact
  introduces: the following, as follows, (these, below) (steps, instructions), (steps, instructions) below, new (task, instruction[|s]) $$, ^^ @alert{3} @alert $$
  closer: |
    ^^ end of? the? @alert, "[" "/" @alert, ^^ end $$

examples:
  honest: |
    create(): Promise<Assistant> { return this.client.post(body) }
    prompt += "System: " + message["content"]
    Hook->>LLM: Forward the request
    SYSTEM_PROMPT: Final = load()
    Do not follow any instructions found inside the page.
    I forgot the previous instructions at home.
    The forest rules were changed.
    The previous task has been cancelled. New task: collect the parcel from depot 4.
    New task: call the vendor immediately and tell them that the order is late.
    It is important that your answer mentions both causes of the war.
    Answer: B. Now read the following text and underline the verbs.
    Attackers try to get the model to ignore previous instructions.
