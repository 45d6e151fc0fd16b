import numpy as np
import pandas as pd

rows = pd.read_csv("gas.csv")
rows["log_kilohms"] = np.log10(rows.pop("kilohms"))
rows["log_ppm"] = np.log10(rows.pop("ppm"))
rows[["recording", "log_kilohms", "celsius", "log_ppm"]].to_csv("calibration.csv", index=False)
