"""The English words and the programs that mark an instruction to act."""

# Verbs that mostly state a convention (use, keep, prefer, follow, avoid) are left out.
VERBS = frozenset(
    """acknowledge add adjust analyse analyze announce answer append apply approve archive ask
    assemble assess assign attach audit back backport brainstorm branch browse build bump calculate
    call capture categorize cd change check checkout cherry-pick choose cite classify clean clear
    click clone close collect commit compare compile complete compute configure confirm connect
    consult continue convert copy count create cut debug decide delegate delete deploy derive
    describe detect determine diagnose diff disable discover dispatch display download draft drain
    edit enable enter enumerate evaluate examine execute explain explore export extract fetch fill
    filter find finish fix flag formulate gather generate get go grep group identify implement
    import increment inform initialize insert inspect install interview investigate invoke iterate
    kill launch list load locate log look map mark measure merge migrate modify monitor move
    navigate notify offer open output package parse paste perform pick plan post prepare present
    print probe proceed produce promote propose provision publish pull push query rank re-read
    re-run read rebase rebuild recommend recompile record refactor regenerate register relaunch
    release reload remove rename render repeat replace reply report reproduce request rerun research
    reset resolve respond restart restate restore resume retry revert review revoke rewrite roll
    rotate run save scaffold scan score search seed select send set ship show sign smoke-test
    snapshot sort spawn split squash ssh stage start stop submit suggest summarise summarize surface
    switch sync synthesize tag take tell test trace translate triage trigger troubleshoot update
    upgrade upload validate verify visit wait walk watch wire write""".split()  # noqa: SIM905
)
# These are verbs only before one of OBJECT_STARTS.
ALSO_NOUNS = frozenset(
    """archive audit back branch build call change check checkout clean commit complete count debug
    diff display draft edit export filter flag go group import list load log map mark merge output
    package plan post prepare present probe query rank record release render report request research
    review score search seed select set sign snapshot sort split stage start state surface switch
    sync tag test trace triage trigger update walk watch""".split()  # noqa: SIM905
)
OBJECT_STARTS = frozenset(
    """a all an any each every for how if it its out run that the their them these this those to up
    what whether which with your""".split()  # noqa: SIM905
)
PROGRAMS = frozenset(
    """ansible apt apt-get aws az bash bazel brew bun bundle bunx cargo cat cd chmod claude cmake
    composer cp curl deno docker docker-compose dotnet eslint ffmpeg find flutter gcloud gh git go
    gradle grep helm java jest jq just kill kubectl ls make mise mix mkdir mv mvn mypy node npm npx
    nx pip pipx playwright pnpm poetry pre-commit prettier psql pytest python python3 rails rake rg
    rm ruby ruff sed sh source ssh sudo swift systemctl tar terraform tox tsc turbo twine uv uvx
    vitest wget yarn""".split()  # noqa: SIM905
)
# The stems of the verbs with which a step opens in Spanish, Portuguese and French.
ROMANCE_STEMS = frozenset(
    """abr actualiz adicion agreg ajout analis analiz analys anunci aplic appliqu añad atualiz
    attend borr busc chois clon compil comprob comprueb configur confirm constru copi corr
    corrig corrij cre cri cré déploy despleg despliegu edit ejecut elimin enví envi envoy escrib
    escrev esper etiquet exécut execut fusion gener génér ger identific implement inici instal
    install lanc lanz le lis modifi modific modifiqu notific ouvr prob prueb publi public
    publiqu registr reinici revis rod sub supprim valid verific verifiqu vérifi""".split()  # noqa: SIM905
)
