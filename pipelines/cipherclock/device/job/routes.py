"""How each route starts a program."""

from cipherclock.raw.schema import Route


def command(route: Route, paths: list[str], jvm_options: tuple[str, ...] = ()) -> list[str]:
    """Starts a program whose files are at `paths`. Words with `=` set its environment."""
    if route == Route.NATIVE:
        return paths
    if route == Route.JVM:
        ladder = [f"-Dcipherclock.jni={path}" for path in paths if path.endswith(".so")]
        jars = ":".join(path for path in paths if not path.endswith(".so"))
        return ["java", "-XX:-UsePerfData", *jvm_options, *ladder, "-cp", jars, "cipherclock.Main"]
    script, *files = paths
    return ["sh", script, route, *files]
