"""Test phones with the quirks of real makers, as their sources and their users describe them.

No value here was measured, and none of it was seen on a phone of ours.
"""

from pathlib import Path

from experiments import scripted

_SCRIPTS = Path(__file__).with_name("system")
CPUS = "sys/devices/system/cpu"


def _phone(lab, properties, **options):
    phone = lab.add_phone(**options)
    with (phone.folder / "etc/properties").open("a") as file:
        file.writelines(f"[ro.{name}]: [{value}]\n" for name, value in properties.items())
    phone.write("data/screen_off_timeout", "30000\n")
    return phone


def dumped(**lines):
    """The script that prints `dumpsys battery` for an unplugged phone."""
    usual = {"USB_powered": "false", "present": "true", "level": 73, "voltage": 4000}
    return "".join(
        f'echo "  {name.replace("_", " ")}: {value}"\n' for name, value in (usual | lines).items()
    )


def snapdragon(lab):
    """On Android 16, with CPU 1 as its prime core, which is parked and so hidden at first."""
    phone = _phone(lab, {"soc.manufacturer": "QTI", "soc.model": "SM8150"}, sdk=36, boot=False)
    phone.write(f"{CPUS}/present", "0-1\n")
    for cpu, khz in enumerate([1_800_000, 2_400_000]):
        phone.write(f"{CPUS}/cpu{cpu}/cpufreq/cpuinfo_max_freq", f"{khz}\n")
    scripted.with_clocks(phone, [0, 1])
    entry = "processor\t: {}\nCPU implementer\t: 0x51\nCPU part\t: {}\n\n"
    phone.write("cpuinfo", entry.format(0, "0x805") + entry.format(1, "0x804"))
    phone.cpuinfo = phone.folder / "cpuinfo"
    phone.add_command("cmd", (_SCRIPTS / "cmd-power").read_text())
    phone.write("data/wake_locks", "0\n")
    phone.write("data/fixed_performance", "false\n")
    phone.boot(cpus="0")
    return phone


def samsung(lab, on_asking):
    """It denies the battery's files, and its `dumpsys battery` is stale. `on_asking` sets $now."""
    phone = _phone(lab, {"product.manufacturer": "samsung"})
    scripted.with_battery(phone, current_now=-1, charge_counter=1)
    for path in (phone.folder / scripted.BATTERY[1:]).iterdir():
        path.chmod(0)
    scripted.script(phone, dumped(current_now=-125, Charge_counter=2_917_000))
    fresh = f"""{scripted.DOING}
      {on_asking}
      case "$*" in
        "battery get -f current_now") echo -$now ;;
        "battery get -f counter") echo 2917000 ;;
        *) exit 255 ;;
      esac"""
    phone.add_command("cmd", fresh)
    return phone


def guarded(lab, maker, install_code="INSTALL_FAILED_USER_RESTRICTED"):
    """It refuses every app, and every setting for as long as the file data/guarded is there."""
    phone = _phone(lab, {"product.manufacturer": maker})
    scripts = (_SCRIPTS / "settings-guard", _SCRIPTS / "settings")
    phone.add_command("settings", "".join(each.read_text() for each in scripts))
    phone.write("data/guarded", "")
    refusal = f'echo "Failure [{install_code}: Install canceled by user]"'
    phone.add_command("pm", f'[ "$1" != install ] || {{ echo >>/data/installs; {refusal}; }}')
    return phone


def xiaomi(lab):
    return guarded(lab, "Xiaomi")


def mediatek(lab, **files):
    """Its charge counter is the percentage times a capacity of 5,020 mAh."""
    phone = _phone(lab, {"board.platform": "mt6785"})
    return scripted.with_battery(phone, capacity=73, charge_counter=73 * 50_200, **files)


def android_8(lab):
    """Its runtime has left a folder beside the dex files, and its `cmd` knows nothing of ours."""
    phone = _phone(lab, {}, sdk=26)
    phone.write("data/local/tmp/cipherclock/payload/oat/x86_64/harness.odex", "")
    phone.add_command("cmd", 'echo "Unknown command: $2"; exit 255')
    return phone


def warm_pixel(lab, on_asking, **options):
    """Its shell can read the CPU's heat only from `dumpsys`. `on_asking` sets $now, in °C."""
    phone = _phone(lab, {"product.manufacturer": "Google"}, **options)
    service = f"""[ "$1" = thermalservice ] || exit
      {on_asking}
      echo 'Thermal Status: 0'
      echo 'Current temperatures from HAL:'
      echo "  Temperature{{mValue=$now, mType=0, mName=BIG, mStatus=0}}"
      """
    phone.add_command("dumpsys", service)
    return phone


def pixel(lab, on_asking, has_root=False):
    """On its charger. With each reading, each of two CPU rails gains `$now` mWs.

    Only after `adb root`, which a retail Pixel does not allow, may the shell read them.
    """
    phone = scripted.with_battery(
        _phone(lab, {"product.manufacturer": "Google"}), status="Charging"
    )
    meters = f"""[ "$1" = android.hardware.power.stats.IPowerStats/default ] || exit
      {on_asking}
      read -r sum </data/rails; sum=$((sum + now)); echo $sum >/data/rails
      for rail in '[S2M_VDD_CPUCL2]:CPU(BIG)' '[S4M_VDD_CPUCL0]:CPU(LITTLE)' '[S2S_VDD_G3D]:GPU'
      do printf '  %32s   %11s.00 mWs\\n' "$rail" $sum; done"""
    refusal = """echo "Error with service '$1' while dumping: FAILED_TRANSACTION" >&2"""
    phone.write("data/rails", "5000000\n")
    scripted.script(phone, ":", meters if has_root else refusal)
    return phone
