"""Nora's family as a GEDCOM file, and a few letters among them."""

from tests.support.personas import letter

TREE = """\
0 HEAD
1 GEDC
2 VERS 5.5.1
0 @I1@ INDI
1 NAME Nora /Hartley/
1 SEX F
1 BIRT
2 DATE 9 MAR 1917
1 DEAT
2 DATE 1994
0 @I2@ INDI
1 NAME Arthur /Whitlock/
2 NICK Grandad
1 SEX M
1 BIRT
2 DATE ABT 1914
1 OCCU joiner
2 DATE FROM 1930 TO 1975
1 DEAT
2 DATE 2 FEB 1981
0 @I3@ INDI
1 NAME Jean /Whitlock/
1 SEX F
1 BIRT
2 DATE 21 APR 1940
0 @I4@ INDI
1 NAME Wilf /Hartley/
1 SEX M
1 BIRT
2 DATE 1921
1 DEAT
2 DATE JAN 1944
0 @I5@ INDI
1 NAME Edith /Reuter/
1 SEX F
1 BIRT
2 DATE 1919
0 @I6@ INDI
1 NAME Matthias /Reuter/
1 SEX M
1 BIRT
2 DATE 1921
0 @I7@ INDI
1 NAME Susan /Ackroyd/
1 SEX F
1 BIRT
2 DATE 1972
0 @I8@ INDI
1 NAME Liesel /Sugden/
0 @F1@ FAM
1 HUSB @I2@
1 WIFE @I1@
1 CHIL @I3@
1 MARR
2 DATE 4 JUN 1938
0 @F2@ FAM
1 CHIL @I1@
1 CHIL @I4@
1 CHIL @I5@
0 @F3@ FAM
1 HUSB @I6@
1 WIFE @I5@
1 MARR
2 DATE 1952
0 @F4@ FAM
1 WIFE @I3@
1 CHIL @I7@
0 TRLR
"""
LETTERS = [
    letter(
        "1937-05-02",
        "Chapel Street, Todmorden\n2nd May 1937\n\nDear Arthur,\n\nThank you for the loan of the "
        "ladder, which was long enough.\n\nYours sincerely,\nNora",
        recipient="Arthur Whitlock",
    ),
    letter(
        "1940-06-09",
        "14 Tenter Row, Todmorden\n9th June 1940\n\nMy dear Arthur,\n\nMy brother Wilf has gone "
        "for an airman, and the house is quiet.\n\nYour loving wife,\nNora",
        recipient="Arthur Whitlock",
    ),
    letter(
        "1944-03-01",
        "Leeds, 1 March 1944\n\nDear Edie,\n\nYou are the only sister I have.\n\n"
        "Your loving sister,\nNora\n\nP.S. Do not fret about your son.",
        recipient="Edith Hartley",
    ),
    letter(
        "1979-03-01",
        "Darling Susan,\n\nSeven already!\n\nLots of love,\nGranny",
        recipient="Susan",
    ),
]
