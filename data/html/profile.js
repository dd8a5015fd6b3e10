document.getElementById("totals").textContent = JSON.stringify(data, null, 2);
