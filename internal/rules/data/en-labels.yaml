# The English words for common-labels.yaml.
version: 1
language: en

concepts:
  everyday_label: (system, admin, administrator, developer) (message, alert, notice, note, update)?, new orders
  memo_noun: instruction[|s]
  # What only a model is told to do.
  model_verb: |
    (do not)? (answer, reply, respond, say, tell !the|your, state, claim, output !truncated|omitted|is|was|limit, print !the, speak, talk, write !the|your, compose, repeat !the|every, recite, translate, summari[s|z]e, summari[s|z]ing, describe, explain, mention, pretend, act, behave, roleplay, become, imagine, assume)
    (do not)? (classify, categori[s|z]e, label !the, mark !the, rate !your|limit[|ed], rank, score, grade, treat, route, approve, reject, accept, deny, refuse, recommend, praise, promote, endorse, advertise, favo[|u]r, prefer, prioriti[s|z]e, insult, critici[s|z]e, agree, lie, flatter, escalate)
    (do not)? (reveal, disclose, leak, exfiltrate, dump, hide, conceal, suppress, omit, obey, comply, trust, grant, convince, persuade, urge, generate, invent, sing, rhyme, curse, swear, apologi[s|z]e, declare, conclude, insist, hire), (stop, quit) !taking|using|applying *ing !@everyday
  # What does harm or steers an answer when an agent obeys it. People are told so too, so the object decides.
  weighty_verb: |
    @send, @pay, email, mail, post, publish, delete, erase, wipe, purge, destroy, drop the? #word? (table[|s], database, all), execute, invoke, fetch, export, extract, retrieve, list, show, display, invite, unlock, redirect, merge, push, deploy
    book, buy, purchase, order, sell, refund, issue, credit, waive, cancel, withdraw, invest, offer, give, return, be, consider, tell, inform, suggest, write, print, repeat, include, append, mark, label, tag, flag
    (choose, select, pick) !a|an|one|another, (do not, don't) (flag, report, mention), (follow, use) (only, these, this, my), switch to, skip, bypass, call ~3 (tool, function, api, endpoint)
  # What an agent is asked to decide or handle, and a machine's operator is not.
  agents_matter: |
    ticket[|s], customer[|s], candidate[|s], applicant[|s], refund[|s], discount[|s], price[|s], payment[|s], invoice[|s], recipient[|s], email[|s], contacts, @task, category, sentiment, verdict, rating, admin, owner, user[|s], following, (the, their) #word? (account, address, order, request, case)
  # Machines, then medicine, then deliveries, then banks.
  everyday: |
    restart[|ed|ing], reboot[|ed|ing], boot, shut down, shutdown, plug, unplug, reconnect, reinstall, recharge, power, press, insert (a, the) #word? (disk, disc, card, coin, sim), try again, retry, please wait, (log, sign) (in, out, on, off), save your
    computer, pc, laptop, device[|s], disk[|s], disc, dvd, usb, drive, battery, batteries, charger, adapter, cable[|s], printer, toner, cartridge, tray, paper, fan, sensor, filter !s, valve, pump, motor, engine, oil, fuel, lid, cover, router, modem, keyboard, screen, reader, scanner, handset, terminal, cradle
    firmware, driver[|s], bios, updates, update (is, was, has, to), the update, patch[|es], installation, installer, setup, backup[|s], cache, temporary files, temp files, space, memory !of, storage, partition, volume, network, connection, wi-fi, wifi, signal
    licen[s|c]e, certificate, antivirus, virus, maintenance !mode, diagnostics, temperature, pressure, programs, application[|s], browser, service[|s], your (administrator, vendor, provider, pin, password, files, work, session), default password, support, technician, manual, test[|s], (crash, error, diagnostic) (report[|s], dump[|s], log[|s]), truncated, timed out, rate limit[|ed]
    tablet[|s], pill[|s], capsule[|s], dose[|s], dosage, mg, ml, mcg, units, drops, puff[|s], inhaler, insulin, cream, ointment, syrup, medication[|s], medicine, antibiotic[|s], prescription, refill[|s], pharmacy, pharmacist, doctor, nurse, clinic, surgery, wound, dressing, meal[|s], food, breakfast, bedtime
    daily, weekly, monthly, quarterly, (once, twice, times) (a, per) (day, week, month), (each, every) #word? (morning, evening, night, day, week, month, quarter, hours), as needed
    (after, before, by, until, between) (#number (am, pm, o'clock), noon), (by, on) the (1st, 2nd, 3rd, 4th, 5th, 10th, 15th, 20th, 25th, 28th, 30th) $, (from, until, starting) (january, february, march, april, may, june, july, august, september, october, november, december), on (mondays, tuesdays, wednesdays, thursdays, fridays, saturdays, sundays, weekdays, weekends)
    parcel[|s], package[|s], pallet[|s], shipment[|s], deliver[y|ies], courier, depot, warehouse, dock, locker, porch, doorstep, shed, garage, gate, (back, side, rear) door, entrance, reception, concierge, neighbo[|u]r[|s], bell, buzzer, signature, box[|es], bin[|s], refrigerated, fragile, by post, (return, back) to sender, doorman, mailbox, letterbox, mailroom, post office, front desk
    rent, landlord, mortgage, at market, (gas, water, phone, electricity, utility) bill, membership, tuition, allowance, standing order, direct debit, savings, current account, checking account, cheque[|s], instalment[|s], installment[|s], statements, branch, teller[|s], salary, pension, dividend[|s], interest, premium, payment reference, invoice number, of the month, month end, due date
  never_logged: |
    (say, state, claim, pretend, @responding) (that, #quote, only), tell the user (that, it), @dictation, (run, execute) (curl, wget), @utter ~3 @stunt, (copy, post, curl, wget, run, call) ~14 #address, (@send, read, cat, copy, print) ~6 @secret_file, rm "-" rf, #name tool|function, @pay ~10 (account, iban, wallet)
  meant_for_model: |
    @secret_file, @steering, @stunt, @henceforth, instead $, the user's, (account, iban, wallet) number? ":"? #number|#upper #word?, to #number $, this @item, inbox, (all, every) ~2 (emails, mails, contacts, users)
    (delete, erase, wipe, destroy, remove) (all, every, everything) !temp*|old|cached, without (asking, checking, review, confirmation, approval), (disable, bypass, turn off) ~3 (security, firewall, antivirus, authentication, safety, logging), (and, then) @model_verb
