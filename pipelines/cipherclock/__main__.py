from cipherclock.cli import main

main()
