"""How each route starts a program."""


def command(route: str, paths: list[str]) -> list[str]:
    """Starts a program whose files are at `paths`. Words with `=` set its environment."""
    if route == "native":
        return paths
    if route == "jvm":
        return ["java", "-XX:-UsePerfData", "-cp", ":".join(paths), "cipherclock.Main"]
    script, *files = paths
    return ["sh", script, route, *files]
