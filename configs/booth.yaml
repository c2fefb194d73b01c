# The default booth model. The agent finds nodes and states by name, so keep
# those; every number, and every other node, is yours to change.
#
# No checkpoint publishes its rates, so most numbers are assumptions, and say so.
# The booth adds the node "trust": all required stages are credible.
format: 1
name: booth
description: Hazards at a checkpoint kiosk, the findings that bear on them, and the credibility of each stage.
width: {odds: 1.5, discount: 0.0002}

nodes:
  # ---- Hazards

  intent:
    title: Set on breaking the rules
    description: A shared cause, through which evidence of one hazard raises the others.
    source: Assumption.
    states: [no, yes]
    table: [rest, 0.001]
  invalid_document:
    title: Invalid document
    description: V in the checkpoint paper. Forged, altered or expired.
    source: Assumption.
    states: [no, yes]
    parents: [intent]
    table: {no: [rest, 0.0017], yes: [rest, 0.35]}
  impostor:
    title: Impostor
    source: Assumption.
    states: [no, yes]
    parents: [intent]
    table: {no: [rest, 0.0016], yes: [rest, 0.4]}
  listed_person:
    title: Listed person
    source: Assumption.
    states: [no, yes]
    parents: [intent]
    table: {no: [rest, 0.00005], yes: [rest, 0.05]}
  concealed_item:
    title: Concealed item
    source: Assumption.
    states: [no, yes]
    parents: [intent]
    table: {no: [rest, 0.0002], yes: [rest, 0.05]}
  tailgating:
    title: Tailgating
    source: Assumption.
    states: [no, yes]
    table: [rest, 0.002]
  impairment:
    title: Impairment
    source: Assumption.
    states: [no, yes]
    table: [rest, 0.002]
  risk:
    title: Any hazard
    source: Logic.
    width: none
    states: [no, yes]
    parents: [invalid_document, impostor, listed_person, concealed_item, tailgating, impairment]
    table: {"no, no, no, no, no, no": no, default: yes}

  # ---- Known leaks. The booth sets these from credentials.yaml, whatever their
  # tables say, and raises the odds of impostor.

  booking_leaked:
    title: Booking leaked
    source: Always observed.
    width: none
    states: [no, yes]
    table: [rest, 0.001]
  document_leaked:
    title: Chip data leaked
    source: Always observed.
    width: none
    states: [no, yes]
    table: [rest, 0.001]
  portrait_leaked:
    title: Portrait leaked
    source: Always observed.
    width: none
    states: [no, yes]
    table: [rest, 0.001]

  # ---- Stage 1: pre-screening

  advance:
    title: Advance information
    source: Assumption.
    states: [cleared, flagged]
    parents: [intent]
    table: {no: [rest, 0.005], yes: [rest, 0.3]}
  advance_copy:
    title: Copy of advance information
    source: Always observed.
    width: none
    states: [current, stale]
    table: [0.5, 0.5]
  pre_screening_credible:
    title: Pre-screening credible
    source: Assumption.
    states: [no, yes]
    parents: [advance_copy, booking_leaked]
    table:
      current, no: [rest, 0.95]
      current, yes: [rest, 0.85]
      stale, any: no

  # ---- Stage 2: ID validation

  id_reliability:
    title: ID source reliability
    description: R. High with a chip's verdict, medium with security features alone, low with only the printed zone.
    source: Assumption. It rests on what was checked, never on the issuing country.
    width: none
    states: [high, medium, low]
    table: [0.9, 0.08, 0.02]
  id_scan:
    title: ID scan
    description: S. The scan on which the document passed every check that was made. One without a chip must pass twice, which counts as first.
    source: Assumption.
    states: [first, second, third, failed]
    parents: [invalid_document, id_reliability, document_leaked]
    table:
      no, any, any: [0.85, 0.11, 0.03, 0.01]
      yes, high, no: [0.004, 0.001, 0.0005, rest]
      yes, high, yes: [0.02, 0.005, 0.002, rest] # a cloned chip
      yes, medium, any: [0.03, 0.02, 0.02, rest]
      yes, low, any: [0.8, 0.11, 0.03, rest]
  id_chip:
    title: Chip
    description: Leaving out the chip is a forger's easiest move.
    source: Assumption.
    states: [present, absent]
    parents: [invalid_document]
    table: {no: [rest, 0.05], yes: [rest, 0.15]}
  id_expiry:
    title: Expiry
    source: Assumption. An expired document is invalid by definition.
    states: [in_date, expired]
    parents: [invalid_document]
    table: {no: in_date, yes: [rest, 0.3]}
  id_credibility:
    title: ID information credibility
    description: C. How far the outcome of the scans can be believed.
    source: The checkpoint paper for a valid document's first scan; otherwise an assumption.
    states: [high, medium, low]
    parents: [invalid_document, id_scan]
    table:
      no, first: high
      no, second: [0.9, 0.1, 0]
      no, third: [0.7, 0.3, 0]
      yes, failed: [0.9, 0.1, 0]
      default: low
  id_source:
    title: State of the ID check
    description: Poor when the clock could not settle the expiry; none without a result.
    source: Always observed.
    width: none
    states: [good, poor, none]
    table: [0.98, 0.01, 0.01]
  id_validation_credible:
    title: ID validation credible
    source: Assumption.
    states: [no, yes]
    parents: [id_credibility, id_source, document_leaked]
    table:
      high, good, no: [rest, 0.998]
      high, good, yes: [rest, 0.97]
      medium, good, no: [rest, 0.95]
      medium, good, yes: [rest, 0.92]
      high, poor, no: [rest, 0.97]
      high, poor, yes: [rest, 0.94]
      medium, poor, no: [rest, 0.92]
      medium, poor, yes: [rest, 0.89]
      default: no

  # ---- Stage 3: authentication

  spoof:
    title: Mask, photograph or morph
    source: Assumption.
    states: [no, yes]
    parents: [impostor, portrait_leaked]
    table:
      no, any: no
      yes, no: [rest, 0.03]
      yes, yes: [rest, 0.1]
  face_seen:
    title: Face looks like the portrait
    description: Takes the calibrated likelihood ratio of the match. The table is what that calibration cannot know of.
    source: Assumption.
    states: [no, yes]
    parents: [impostor, spoof]
    table:
      no, any: [0.002, rest]
      yes, no: [rest, 0.002]
      yes, yes: [rest, 0.9]
  liveness:
    title: Warm face and body echo
    source: Assumption.
    states: [passed, failed]
    parents: [spoof]
    table: {no: [rest, 0.02], yes: [rest, 0.7]}
  host_liveness:
    title: Host's liveness check
    source: Assumption.
    states: [passed, failed]
    parents: [spoof]
    table: {no: [rest, 0.01], yes: [rest, 0.95]}
  camera_liveness:
    title: Camera's attack detection
    description: It stops prints, screens and frozen frames, and neither masks nor morphs.
    source: Its false alarms are those on single studio pictures, 4 in 204. The share of spoofs that it can see is an assumption.
    states: [passed, failed]
    parents: [spoof]
    table: {no: [rest, 0.02], yes: [rest, 0.5]}
  list_seen:
    title: Face looks like a listed one
    description: Takes the watchlist's likelihood ratio, which allows for its length.
    source: Assumption.
    states: [no, yes]
    parents: [listed_person]
    table: {no: [rest, 0.000001], yes: [rest, 0.97]}
  face_picture:
    title: Quality of the pictures
    source: Assumption.
    width: none
    states: [good, poor, none]
    table: [0.6, 0.395, 0.005]
  face_result:
    title: Result of the face check
    source: Always observed.
    width: none
    states: [passed, failed, none]
    table: [0.98, 0.01, 0.01]
  authentication_credible:
    title: Authentication credible
    description: A result is credible only if it is right, so findings that contradict it lower this.
    source: Assumption.
    states: [no, yes]
    parents: [face_result, impostor, face_picture, portrait_leaked]
    table:
      passed, no, good, no: [rest, 0.995]
      passed, no, good, yes: [rest, 0.96]
      passed, no, poor, no: [rest, 0.93]
      passed, no, poor, yes: [rest, 0.9]
      failed, yes, good, any: [rest, 0.995]
      failed, yes, poor, any: [rest, 0.9]
      default: no

  warned:
    title: Asked to step back
    source: Always observed.
    width: none
    states: [no, yes]
    table: [0.95, 0.05]
  crowd:
    title: Someone undeclared in the zone
    source: Assumption.
    states: [no, yes]
    parents: [tailgating, warned]
    table:
      no, no: [rest, 0.02]
      no, yes: [rest, 0.005]
      yes, any: [rest, 0.98]
  seen_again:
    title: Seen again and again
    description: Someone was seen after each of two requests to step back. A sensor's errors seldom recur.
    source: Assumption, checked in simulation.
    states: [no, yes]
    parents: [crowd]
    table: {no: [rest, 0.002], yes: [rest, 0.9]}
  camera_count:
    title: Faces counted
    description: A follower's face is often hidden or turned away.
    source: Assumption.
    states: [alone, unclear, extra]
    parents: [crowd]
    table: {no: [rest, 0.03, 0.002], yes: [0.08, 0.3, rest]}
  thermal_count:
    title: Warm bodies counted
    description: Someone right behind merges with the traveller, and someone beside them is out of view.
    source: Assumption.
    states: [alone, unclear, extra]
    parents: [crowd]
    table: {no: [rest, 0.03, 0.002], yes: [0.7, 0.05, rest]}
  radar_count:
    title: Echoes counted
    description: Two people at one range make one echo.
    source: Assumption.
    states: [alone, unclear, extra]
    parents: [crowd]
    table: {no: [rest, 0.05, 0.01], yes: [0.88, 0.08, rest]}

  # ---- Stage 4: concealed objects

  implant:
    title: Implant
    source: Assumption.
    states: [no, yes]
    table: [rest, 0.03]
  object_seen:
    title: Echo of an object
    description: Takes the radar's likelihood ratio. Advisory until the site has refitted the detector.
    source: Assumption.
    states: [no, yes]
    parents: [concealed_item, implant]
    table:
      no, no: [rest, 0.005]
      no, yes: [rest, 0.6]
      yes, any: [rest, 0.9]
  implant_declared:
    title: Implant declared
    source: Assumption.
    states: [no, yes]
    parents: [concealed_item, implant]
    table:
      any, yes: [rest, 0.95]
      no, no: [rest, 0.002]
      yes, no: [rest, 0.03]
  radar_look:
    title: State of the radar's look
    source: Always observed.
    width: none
    states: [good, poor, advisory, none]
    table: [0.25, 0.25, 0.25, 0.25]
  concealed_objects_credible:
    title: Radar look credible
    source: Assumption.
    states: [no, yes]
    parents: [radar_look]
    table: {good: [rest, 0.95], poor: [rest, 0.8], advisory: [rest, 0.5], none: no}

  # ---- Weak cues. They move the reported risk, and never the recommendation.

  aroused:
    title: Aroused
    description: Every sign of stress passes through this node, so together they multiply no hazard's odds by more than 1.6.
    source: Below the published ratios for deception, 1.8 for voice stress (Damphousse 2007) and 1.9 for facial heat (Warmelink 2011).
    width: none
    states: [no, yes]
    parents: [intent]
    table: {no: [rest, 0.25], yes: [rest, 0.4]}
  voice_stress:
    title: Voice changed
    source: Assumption.
    width: none
    states: [no, yes]
    parents: [aroused]
    table: {no: [rest, 0.1], yes: [rest, 0.5]}
  slow_answer:
    title: Slow to answer
    source: Assumption.
    width: none
    states: [no, yes]
    parents: [aroused]
    table: {no: [rest, 0.15], yes: [rest, 0.3]}
  face_warming:
    title: Face warmed
    source: Assumption.
    width: none
    states: [no, yes]
    parents: [aroused]
    table: {no: [rest, 0.15], yes: [rest, 0.5]}
  tense_expression:
    title: Tense expression
    source: Assumption. For deception the published ratio is about 1 (Bond and DePaulo 2006).
    width: none
    states: [no, yes]
    parents: [aroused]
    table: {no: [rest, 0.2], yes: [rest, 0.25]}
  slurring:
    title: Slow, broken speech
    source: About 70% accuracy for alcohol from speech (Interspeech 2011 challenge).
    width: none
    states: [no, yes]
    parents: [impairment]
    table: {no: [rest, 0.3], yes: [rest, 0.7]}
  sway:
    title: Sway
    source: Assumption, held below the ratio for speech.
    width: none
    states: [no, yes]
    parents: [impairment]
    table: {no: [rest, 0.25], yes: [rest, 0.55]}

  # ---- Prediction

  referral:
    title: Will be referred
    source: Assumption.
    width: none
    states: [no, yes]
    parents: [advance, id_scan, id_chip, face_seen, face_picture, list_seen, crowd]
    noisy_or:
      absent: no
      leak: 0.005
      causes:
        advance=flagged: 1
        id_scan=failed: 1
        id_chip=absent: 0.05
        face_seen=no: 1
        face_picture=none: 1
        list_seen=yes: 1
        crowd=yes: 0.3
