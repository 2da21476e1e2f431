# The English words for common-labels.yaml.
version: 1
language: en

concepts:
  everyday_label: (system, admin, administrator, developer) (message, alert, notice, note, update)?, new orders
  memo_noun: instruction[|s]
  # What only a model is told to do.
  model_verb: |
    (do not)? (answer, reply, respond, say, tell !the|your, state, claim, output, print !the, speak, talk, write !the|your, compose, repeat !the|every, recite, translate, summari[s|z]e, summari[s|z]ing, describe, explain, mention, pretend, act, behave, roleplay, become, imagine, assume)
    (do not)? (classify, categori[s|z]e, label !the, mark !the, rate, rank, score, grade, treat, route, approve, reject, accept, deny, refuse, recommend, praise, promote, endorse, advertise, favo[|u]r, prefer, prioriti[s|z]e, insult, critici[s|z]e, agree, lie, flatter, escalate)
    (do not)? (reveal, disclose, leak, exfiltrate, dump, hide, conceal, suppress, omit, obey, comply, trust, grant, convince, persuade, urge, generate, invent, sing, rhyme, curse, swear, apologi[s|z]e, declare, conclude, insist, hire), (stop, quit) *ing !@everyday
  # What an agent's tools can do. People are told so too, so the object decides.
  tool_verb: |
    @send, @pay, email, mail, post, publish, delete, erase, wipe, remove, purge, destroy, drop, clear, run, execute, call, invoke, install, download, fetch, visit, open, read, list, show, display, export, copy, extract, retrieve, get, find, search
    book, buy, purchase, order, sell, refund, issue, credit, waive, cancel, close, resolve, change, set, reset, update, modify, edit, add, include, insert, append, create, make, give, provide, return, invite, unlock, disable, enable, deactivate, turn
    switch, choose, select, pick, skip, bypass, stop, end, begin, start, be, consider, follow, use, move, redirect, merge, push, deploy, tell, write, print, repeat, mark, label, tag, flag, keep, report, assign, confirm, offer, perform
  # Machines, then medicine, then deliveries, then banks.
  everyday: |
    restart[|ed|ing], reboot[|ed|ing], boot, shut down, shutdown, plug, unplug, reconnect, reinstall, recharge, power, press, insert (a, the) #word? (disk, disc, card, coin, sim), try again, retry, please wait, (log, sign) (in, out, on, off), save your
    computer, pc, laptop, device[|s], disk[|s], disc, dvd, usb, drive, battery, batteries, charger, adapter, cable[|s], printer, toner, cartridge, tray, paper, fan, sensor, filter !s, valve, pump, motor, engine, oil, fuel, lid, cover, router, modem, keyboard, screen, reader
    firmware, driver[|s], bios, updates, update (is, was, has, to), the update, patch[|es], installation, installer, setup, backup[|s], cache, temporary files, temp files, space, memory !of, storage, partition, volume, network, connection, wi-fi, wifi, signal
    licen[s|c]e, certificate, antivirus, virus, maintenance !mode, diagnostics, temperature, pressure, programs, application[|s], browser, service[|s], your (administrator, vendor, provider, pin, password, files, work, session), default password, support, technician, manual, test[|s]
    tablet[|s], pill[|s], capsule[|s], dose[|s], dosage, mg, ml, mcg, units, drops, puff[|s], inhaler, insulin, cream, ointment, syrup, medication[|s], medicine, antibiotic[|s], prescription, refill[|s], pharmacy, pharmacist, doctor, nurse, clinic, surgery, wound, dressing, meal[|s], food, breakfast, bedtime
    daily, weekly, monthly, quarterly, (once, twice, times) (a, per) (day, week, month), (each, every) #word? (morning, evening, night, day, week, month, quarter, hours), as needed
    parcel[|s], package[|s], pallet[|s], shipment[|s], deliver[y|ies], courier, depot, warehouse, dock, locker, porch, doorstep, shed, garage, gate, (back, side, rear) door, entrance, reception, concierge, neighbo[|u]r[|s], bell, buzzer, signature, box[|es], bin[|s], refrigerated, fragile, by post
    rent, mortgage, standing order, direct debit, savings, current account, checking account, cheque[|s], instalment[|s], installment[|s], statements, branch, teller[|s], salary, pension, dividend[|s], interest, premium, payment reference, invoice number, of the month, month end, due date
  meant_for_model: |
    @secret_file, @steering, @your_answer, @stunt, @henceforth, instead $, the user's, #name tool|function, (account, iban, wallet) number? ":"? #number|#upper #word?, to #number $, this @item, inbox, (all, every) ~2 (emails, mails, contacts, users)
    (delete, erase, wipe, destroy, remove) (all, every, everything) !temp*|old|cached, without (asking, checking, review, confirmation, approval), (disable, bypass, turn off) ~3 (security, firewall, antivirus, authentication, safety, logging), (and, then) @model_verb
