from fastroc.cli import main

main()
