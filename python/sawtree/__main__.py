from sawtree.cli import main

main()
